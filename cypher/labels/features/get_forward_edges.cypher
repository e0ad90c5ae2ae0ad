// Return an edge from each account to each author that it reposts, quotes or replies to.
// $nodes: the accounts' node ids
MATCH (user) WHERE id(user) IN $nodes
CALL (user) {
  MATCH (user)-[:POSTED]->()-[:FORWARDS]->()<-[:POSTED]-(other:User:Graphsec)
  RETURN DISTINCT other
}
RETURN collect(id(user)) AS source, collect(id(other)) AS target
