// Which friends do two linked accounts have in common?
// A friend on one network counts if it is linked to a friend on the other.
// Section: Identities
// $account (account, default null): one of the two; from the best scored link if null
// $limit (count, default 25): the maximum number of pairs of friends
WITH $account AS requested_uid
CALL (requested_uid) {
  MATCH (a:User:Graphsec {uid: requested_uid}) RETURN a
  UNION
  WITH * WHERE requested_uid IS NULL
  MATCH (a:User:Graphsec)-[s:SAME_AS WHERE s.status <> 'rejected']->()
  RETURN a ORDER BY coalesce(s.score, 0) DESC, a.uid LIMIT 1
}
MATCH (a)-[link:SAME_AS WHERE link.status <> 'rejected']-(b)
MATCH path = (a)-[:FOLLOWS]-(x)-[s:SAME_AS WHERE s.status <> 'rejected']-(y)-[:FOLLOWS]-(b)
WHERE s <> link
WITH a, b, link, x, y, s, collect(path) AS paths
RETURN a.uid AS account, b.uid AS linked_to, x.uid AS friend, y.uid AS friend_there,
       s.status AS status, [link, paths] AS drawn
ORDER BY linked_to, friend, friend_there
LIMIT $limit
