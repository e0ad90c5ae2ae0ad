// For each tree: the seconds until it reached each size, its repost counts, and its edge counts by
// basis. Seconds count from the root, or else from the earliest post, and exclude flagged posts.
// $nodes: the roots' node ids
// $sizes: tree sizes in posts, each at least 2
UNWIND $nodes AS node
MATCH (root) WHERE id(root) = node
WITH root, CASE WHEN root.flag IS NULL THEN root.created_at.epochMillis END AS root_time
CALL (root, root_time) {
  MATCH (root)<-[:FORWARDS*]-(post)
  WITH DISTINCT post
  MATCH (post)-[edge:FORWARDS]->()
  WITH edge.kind AS kind, edge.basis AS basis,
       CASE WHEN post.flag IS NULL THEN post.created_at.epochMillis END AS time
  ORDER BY time
  RETURN collect(CASE WHEN time >= coalesce(root_time, time) THEN time END) AS times,
         count(CASE kind WHEN 'repost' THEN 1 END) AS observed,
         count(CASE basis WHEN 'recorded' THEN 1 END) AS recorded,
         count(CASE basis WHEN 'text' THEN 1 END) AS text,
         count(CASE basis WHEN 'inferred' THEN 1 END) AS inferred
}
WITH collect({
  root: root, observed: observed, recorded: recorded, text: text, inferred: inferred,
  seconds: [size IN $sizes | (times[size - 2] - coalesce(root_time, times[0])) / 1000.0]
}) AS trees
RETURN [tree IN trees | id(tree.root)] AS node,
       [tree IN trees | tree.seconds] AS seconds,
       [tree IN trees | tree.observed] AS observed_reposts,
       [tree IN trees | tree.root.reposts] AS reported_reposts,
       [tree IN trees | tree.recorded] AS recorded,
       [tree IN trees | tree.text] AS text,
       [tree IN trees | tree.inferred] AS inferred
