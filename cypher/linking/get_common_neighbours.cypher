// Return the links that join a neighbour of one account to a neighbour of the other. Neighbours
// are joined by a follow, a forward or a quote, in either direction.
// $uid_a, $uid_b: the accounts' uids
UNWIND [$uid_a, $uid_b] AS uid
MATCH (account:User:Graphsec {uid: uid})
CALL (account) {
  MATCH (account)-[:FOLLOWS]-(neighbour)
  RETURN neighbour
  UNION
  MATCH (account)-[:POSTED]->()-[edge:FORWARDS|QUOTES]-(post)
  WHERE coalesce(edge.basis, '') <> 'inferred'
  MATCH (post)<-[:POSTED]-(neighbour)
  RETURN neighbour
}
MATCH (neighbour)-[link:SAME_AS]-() WHERE neighbour <> account AND link.status <> 'rejected'
WITH link, collect(CASE uid WHEN $uid_a THEN neighbour END)[0] AS a,
           collect(CASE uid WHEN $uid_b THEN neighbour END)[0] AS b
WHERE a <> b
RETURN a.id AS id_a, a.handle AS handle_a, b.id AS id_b, b.handle AS handle_b,
       link.status AS status, link.score AS score
ORDER BY status = 'proposed', score DESC, id_a
