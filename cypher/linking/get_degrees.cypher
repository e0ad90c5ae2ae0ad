// Return each account's number of FOLLOWS relationships, in both directions.
// $nodes: the accounts' node ids
UNWIND $nodes AS node
MATCH (account) WHERE id(account) = node
RETURN collect(node) AS node, collect(COUNT { (account)-[:FOLLOWS]-() }) AS degree
