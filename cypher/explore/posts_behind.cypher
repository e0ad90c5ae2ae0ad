// Which posts show that an account acts with others?
// For each of its partners, both accounts' posts in the order of time.
// Section: Campaigns
// $account (account, default null): the account; one from the pair that shares the most if null
// $limit (count, default 50): the maximum number of posts
WITH $account AS requested_uid
CALL (requested_uid) {
  MATCH (u:User:Graphsec {uid: requested_uid}) RETURN u
  UNION
  WITH * WHERE requested_uid IS NULL
  MATCH (u:User:Graphsec)-[c:COORDINATES_WITH]->()
  RETURN u ORDER BY c.shared DESC, u.uid LIMIT 1
}
MATCH (u)-[c:COORDINATES_WITH]-(partner)
UNWIND c.posts AS uid
MATCH path = (author)-[:POSTED]->(p:Post:Graphsec {uid: uid})
RETURN u.uid AS account, partner.uid AS partner, p.uid AS post, author.uid AS author,
       p.created_at AS created_at, p.text AS text, p.url AS url, [c, path] AS drawn
ORDER BY c.shared DESC, partner, created_at, post
LIMIT $limit
