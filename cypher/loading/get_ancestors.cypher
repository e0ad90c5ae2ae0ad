// Return posts and their ancestors up to 200 edges away; the caller repeats the query for the rest.
// Without the bound, the posts of one long chain would take quadratic time.
// $nodes: node ids
UNWIND $nodes AS node
MATCH (p)-[:FORWARDS*0..200]->(ancestor:Graphsec) WHERE id(p) = node
RETURN collect(DISTINCT id(ancestor)) AS nodes
