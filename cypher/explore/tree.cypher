// How did one post spread?
// The entire tree that contains it. Above the limit, the posts with the most descendants.
// Section: Trees
// $post (post, default null): any post of the tree; the largest tree if null
// $limit (count, default 60): the maximum number of posts
WITH $post AS requested_uid
CALL (requested_uid) {
  MATCH (:Post:Graphsec {uid: requested_uid})-[:FORWARDS*0..]->(root:Root) RETURN DISTINCT root
  UNION
  WITH * WHERE requested_uid IS NULL
  MATCH (root:Root:Graphsec) RETURN root ORDER BY coalesce(root.size, 0) DESC, root.uid LIMIT 1
}
MATCH (root)<-[:FORWARDS*0..]-(p)
WITH DISTINCT p
ORDER BY coalesce(p.descendants, 0) DESC, p.created_at, p.uid
LIMIT $limit
OPTIONAL MATCH (p)-[f:FORWARDS]->(parent)
RETURN p.uid AS post, parent.uid AS parent, f.basis AS basis, p.kind AS kind, p.author AS author,
       p.created_at AS created_at, coalesce(p.descendants, 0) AS below, p.text AS text,
       [p, f, parent] AS drawn
ORDER BY below DESC, created_at, post
