// For each pair of unlinked accounts, count the links ($a[i], $b[i]) that join a neighbour of one
// account to a neighbour of the other. For a round's new links, this is the similarity increment.
// $a, $b: node ids, one of each per link
// $linked_nodes: node ids of all accounts that are already linked
UNWIND range(0, size($a) - 1) AS i
MATCH (account_a) WHERE id(account_a) = $a[i]
MATCH (account_b) WHERE id(account_b) = $b[i]
WITH COLLECT {
       MATCH (account_a)-[:FOLLOWS]-(neighbour) WHERE NOT id(neighbour) IN $linked_nodes
       RETURN DISTINCT id(neighbour)
     } AS neighbours_a,
     COLLECT {
       MATCH (account_b)-[:FOLLOWS]-(neighbour) WHERE NOT id(neighbour) IN $linked_nodes
       RETURN DISTINCT id(neighbour)
     } AS neighbours_b
UNWIND neighbours_a AS a
UNWIND neighbours_b AS b
WITH a, b, count(*) AS similarity
RETURN collect(a) AS a, collect(b) AS b, collect(similarity) AS similarity
