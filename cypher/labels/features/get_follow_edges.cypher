// Return the outgoing FOLLOWS relationships of accounts.
// $nodes: the accounts' node ids
MATCH (user)-[:FOLLOWS]->(other:User:Graphsec) WHERE id(user) IN $nodes
RETURN collect(id(user)) AS source, collect(id(other)) AS target
