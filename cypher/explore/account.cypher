// What surrounds one account?
// A few relationships of each type, in each direction.
// Section: Overview
// $account (account, default null): the account; the best connected if null
// $each (count, default 8): the maximum number of relationships of one type and direction
WITH $account AS requested_uid
CALL (requested_uid) {
  MATCH (u:User:Graphsec {uid: requested_uid}) RETURN u
  UNION
  WITH * WHERE requested_uid IS NULL
  MATCH (u:User:Graphsec) RETURN u ORDER BY COUNT { (u)--() } DESC, u.uid LIMIT 1
}
MATCH drawn = (u)-[r:!MAYBE_SAME_AS]-(other:Graphsec)
WITH u, type(r) AS type, startNode(r) = u AS outgoing, drawn, other ORDER BY other.uid
WITH u, type, outgoing, count(*) AS total, collect(drawn)[..$each] AS paths
UNWIND paths AS path
WITH u, type, outgoing, total, path, nodes(path)[1] AS other
RETURN u.uid AS account, type, outgoing, total, other.uid AS other,
       coalesce(other.handle, other.text) AS about, path AS drawn
ORDER BY type, outgoing, other
