// Where has one account been?
// Its check-ins and geotagged posts, latest first.
// Section: Locations
// $account (account, default null): the account; the one with the most positions if null
// $limit (count, default 25): the maximum number of positions
WITH $account AS requested_uid
CALL (requested_uid) {
  MATCH (u:User:Graphsec {uid: requested_uid}) RETURN u
  UNION
  WITH * WHERE requested_uid IS NULL
  MATCH (u:User:Graphsec)-[:CHECKED_IN|POSTED]->(x WHERE x.position IS NOT NULL)
  WITH u, count(*) AS positions
  RETURN u ORDER BY positions DESC, u.uid LIMIT 1
}
MATCH path = (u)-[:CHECKED_IN|POSTED]->(x WHERE x.position IS NOT NULL)
RETURN u.uid AS account, coalesce(x.at, x.created_at) AS time, x.position.latitude AS lat,
       x.position.longitude AS lon, CASE WHEN x:Post THEN x.uid END AS post, path AS drawn
ORDER BY time DESC, lat, lon
LIMIT $limit
