// The neighbours of some accounts that are joined to them by a follow in each direction.
// $nodes: the accounts' node ids
UNWIND $nodes AS node
MATCH (user)-[:FOLLOWS]->(neighbour)-[:FOLLOWS]->(user) WHERE id(user) = node
RETURN collect(node) AS account, collect(id(neighbour)) AS neighbour
