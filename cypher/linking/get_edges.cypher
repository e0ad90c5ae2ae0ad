// Return an edge from each account to every account that it follows, forwards or quotes.
// Inferred parents are excluded.
// $nodes: the accounts' node ids
UNWIND $nodes AS node
MATCH (account) WHERE id(account) = node
CALL (account) {
  MATCH (account)-[:FOLLOWS]->(neighbour)
  RETURN id(neighbour) AS target
  UNION ALL
  MATCH (account)-[:POSTED]->()-[edge:FORWARDS|QUOTES]->(parent)
  WHERE coalesce(edge.basis, '') <> 'inferred'
  MATCH (parent)<-[:POSTED]-(neighbour)
  RETURN DISTINCT id(neighbour) AS target
}
RETURN collect(node) AS source, collect(target) AS target
