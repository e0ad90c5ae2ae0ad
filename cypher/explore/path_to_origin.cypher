// Through whom did a post come?
// Each step from the post up to its root, with how the parent is known.
// Section: Trees
// $post (post, default null): the post; the last one of the deepest tree if null
WITH $post AS requested_uid
CALL (requested_uid) {
  MATCH (start:Post:Graphsec {uid: requested_uid}) RETURN start
  UNION
  WITH * WHERE requested_uid IS NULL
  MATCH (root:Root:Graphsec)
  WITH root ORDER BY coalesce(root.depth, 0) DESC, root.uid LIMIT 1
  MATCH (root)<-[:FORWARDS*0..]-(start)
  WITH DISTINCT start
  RETURN start ORDER BY start.created_at IS NULL, start.created_at DESC, start.uid LIMIT 1
}
MATCH (start)-[:FORWARDS*0..]->(p)
WITH DISTINCT p
OPTIONAL MATCH (p)-[f:FORWARDS]->()
OPTIONAL MATCH (author)-[posted:POSTED]->(p)
RETURN p.uid AS post, coalesce(author.handle, author.id) AS author, p.created_at AS created_at,
       p.kind AS kind, f.basis AS basis, p.text AS text, [p, f, author, posted] AS drawn
ORDER BY coalesce(p.descendants, 0)
