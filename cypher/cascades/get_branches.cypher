// The posts of a subtree by descending descendant count, which puts the subtree's root first.
// $uid: the uid of the subtree's root
// $limit: the maximum number of posts
MATCH (top:Post:Graphsec {uid: $uid})
MATCH path = (top)<-[:FORWARDS*0..]-(post)
WITH post, min(length(path)) AS level  // min() lets the planner use a breadth-first search
WITH post, level, coalesce(post.descendants, 0) AS descendants
ORDER BY descendants DESC, level, post.created_at, post.uid LIMIT $limit
WITH collect({
  post: post, level: level, descendants: descendants,
  edge: head([(post)-[edge:FORWARDS]->(parent) | {parent: parent.uid, basis: edge.basis}]),
  author: head([(user:User)-[:POSTED]->(post) | coalesce(user.handle, user.id)])
}) AS rows
RETURN [row IN rows | row.post.uid] AS uid,
       [row IN rows | row.edge.parent] AS parent,
       [row IN rows | row.author] AS author,
       [row IN rows | row.post.kind] AS kind,
       [row IN rows | row.edge.basis] AS basis,
       [row IN rows | row.level] AS level,
       [row IN rows | row.descendants] AS descendants,
       [row IN rows | 'Missing' IN labels(row.post)] AS missing,
       [row IN rows | row.post.created_at.epochMillis] AS created_at,
       [row IN rows | row.post.text] AS text
