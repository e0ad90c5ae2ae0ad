// What was posted near a place?
// Only geotags count, never the location in a profile. The nearest come first.
// Section: Locations
// $lat (number, default null): the place's latitude; the latest geotag's if either is null
// $lon (number, default null): its longitude
// $km (number, default 25): the maximum distance
// $since (time, default null): the earliest time
// $limit (count, default 25): the maximum number of posts
WITH point({latitude: $lat, longitude: $lon}) AS requested_point, $since AS since
CALL (requested_point) {
  WITH * WHERE requested_point IS NOT NULL
  RETURN requested_point AS centre
  UNION
  WITH * WHERE requested_point IS NULL
  MATCH (p:Post:Graphsec WHERE p.position IS NOT NULL)
  RETURN p.position AS centre ORDER BY p.created_at IS NULL, p.created_at DESC, p.uid LIMIT 1
}
MATCH (p:Post:Graphsec)
WITH p, since, point.distance(p.position, centre) / 1000 AS km
WHERE km <= $km AND (since IS NULL OR p.created_at >= datetime(since))
RETURN p.uid AS post, round(km, 1) AS km, p.created_at AS created_at,
       p.witness_score AS witness_score, p.text AS text, p.url AS url
ORDER BY km, post
LIMIT $limit
