// Return the earliest posts of each forwarding tree, root first. No timestamp is returned.
// $nodes: the roots' node ids
// $max_posts: the maximum number of posts per tree, including the root
// $max_minutes: the maximum delay after the root, which excludes undated posts; null for no limit
UNWIND $nodes AS node
MATCH (root) WHERE id(root) = node
CALL (root) {
  WITH root.created_at + duration({minutes: coalesce($max_minutes, 0)}) AS deadline
  MATCH (root)<-[:FORWARDS*0..]-(post)
  WITH DISTINCT post, deadline
  WHERE post = root OR $max_minutes IS NULL OR post.created_at <= deadline
  RETURN post ORDER BY post <> root, post.created_at, post.uid LIMIT $max_posts
}
OPTIONAL MATCH (post)-[:FORWARDS]->(parent)
RETURN collect(node) AS root,
       collect(id(post)) AS node,
       collect(coalesce(id(parent), -1)) AS parent,
       collect(coalesce(post.kind, '')) AS kind,
       collect(coalesce(post.text, '')) AS text,
       collect(coalesce(post.network + ':' + post.author, '')) AS author
