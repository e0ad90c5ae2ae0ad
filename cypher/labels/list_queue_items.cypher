// List the highest-scoring items that match the filters, as columns. A null filter matches all.
// If both $place and $near are set, an item must match either.
// $task: the prefix of the task's properties
// $items: what the task labels: posts, roots or users
// $reviewed: whether to include items that have a verdict
// $since, $until: the inclusive and the exclusive bound of `created_at`
// $event: the name of an event
// $place: a lower-case substring of the text, or of the location in the author's profile
// $near: a list of latitude and longitude
// $km: the maximum distance from $near
// $limit: the maximum number of items
CALL () {
  WITH $items AS items WHERE items = 'posts' MATCH (n:Post:Graphsec) RETURN n
  UNION ALL
  WITH $items AS items WHERE items = 'roots' MATCH (n:Root:Graphsec) RETURN n
  UNION ALL
  WITH $items AS items WHERE items = 'users' MATCH (n:User:Graphsec) RETURN n
}
WITH n
WHERE n[$task + '_score'] IS NOT NULL
  AND ($reviewed OR n[$task + '_verdict'] IS NULL)
  AND ($since IS NULL OR n.created_at >= $since)
  AND ($until IS NULL OR n.created_at < $until)
  AND ($event IS NULL OR n.event = $event)
  AND (($place IS NULL AND $near IS NULL)
    OR point.distance(n.position, point({latitude: $near[0], longitude: $near[1]})) <= $km * 1000
    OR toLower(n.text) CONTAINS $place
    OR ($place IS NOT NULL
      AND EXISTS { (u:User)-[:POSTED]->(n) WHERE toLower(u.location) CONTAINS $place }))
WITH n ORDER BY n[$task + '_score'] DESC, n.uid LIMIT $limit
WITH collect(n) AS nodes, $items = 'users' AS is_user
RETURN [n IN nodes | id(n)] AS node,
       [n IN nodes | CASE WHEN is_user THEN coalesce(n.bio, n.name) ELSE n.text END] AS text,
       [n IN nodes | CASE WHEN NOT is_user THEN n.event END] AS event,
       [n IN nodes | CASE WHEN NOT is_user THEN n.event_category END] AS event_category,
       [n IN nodes | n.network] AS network,
       [n IN nodes | n.id] AS id,
       [n IN nodes | n.url] AS url,
       [n IN nodes | n.created_at.epochMillis] AS created_at,
       [n IN nodes | n.flag IS NOT NULL] AS has_unreliable_time,
       [n IN nodes | coalesce(n.kind = 'repost', false)] AS is_repost,
       [n IN nodes | CASE WHEN is_user THEN coalesce(n.handle, n.id)
                     ELSE head([(u:User)-[:POSTED]->(n) | coalesce(u.handle, u.id)]) END] AS author,
       [n IN nodes | n[$task + '_score']] AS score,
       [n IN nodes | n[$task + '_verdict']] AS verdict
