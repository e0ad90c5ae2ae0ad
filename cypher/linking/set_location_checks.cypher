// Store the result of the location check on links. A contradicted proposal is replaced by a
// MAYBE_SAME_AS relationship; a seed or an accepted link keeps its status.
// $a, $b: node ids
// $location_check, $meetings, $conflicts: one value per link
UNWIND range(0, size($a) - 1) AS i
MATCH (a)-[link:SAME_AS]-(b) WHERE id(a) = $a[i] AND id(b) = $b[i]
SET link.location_check = $location_check[i], link.meetings = $meetings[i],
    link.conflicts = $conflicts[i]
WITH link, startNode(link) AS source, endNode(link) AS target
WHERE link.status = 'proposed' AND link.location_check = 'contradicted'
MERGE (source)-[candidate:MAYBE_SAME_AS]->(target)
SET candidate = link {.*, status: null}
DELETE link
