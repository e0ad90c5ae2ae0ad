// The visits of some accounts.
// $nodes: the accounts' node ids
UNWIND $nodes AS node
MATCH (user)-[visit:VISITED]->(category) WHERE id(user) = node
RETURN collect(node) AS account, collect(visit.at.epochMillis) AS time,
       collect(category.name) AS category
