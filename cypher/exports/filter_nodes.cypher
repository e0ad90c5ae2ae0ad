// Return the node ids of the users and posts that match all filters. A null filter is ignored.
// $event, $since and $until apply only to posts, so with any of them `users` is empty.
// $network: the network of the user or post
// $event: the post's event, or its root's if it has none
// $label: a label of the user, or of the post or its author
// $post_properties, $user_properties: the properties that store labels
// $since, $until: datetimes, such that $since <= created_at < $until
CALL () {
  WITH * WHERE $event IS NULL
  MATCH (post:Post:Graphsec)
  RETURN post
  UNION ALL
  WITH * WHERE $event IS NOT NULL
  MATCH (post:Post:Graphsec {event: $event})
  RETURN post
  UNION ALL
  WITH * WHERE $event IS NOT NULL
  MATCH (:Root:Graphsec {event: $event})<-[:FORWARDS*]-(post:Post)
  WHERE post.event IS NULL
  RETURN DISTINCT post
}
WITH post
WHERE ($network IS NULL OR post.network = $network)
  AND ($since IS NULL OR post.created_at >= $since)
  AND ($until IS NULL OR post.created_at < $until)
  AND ($label IS NULL
       OR $label IN [key IN $post_properties | post[key]]
       OR true IN [(author)-[:POSTED]->(post) | $label IN [key IN $user_properties | author[key]]])
WITH collect(id(post)) AS posts
RETURN posts, COLLECT {
  MATCH (user:User:Graphsec)
  WHERE ($network IS NULL OR user.network = $network)
    AND coalesce($event, $since, $until) IS NULL
    AND ($label IS NULL OR $label IN [key IN $user_properties | user[key]])
  RETURN id(user)
} AS users
