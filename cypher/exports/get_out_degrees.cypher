// Return the out-degree of each node in a batch.
// $nodes: node ids
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
RETURN collect(node) AS node, collect(COUNT { (n)-->() }) AS degree
