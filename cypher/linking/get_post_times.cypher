// Return the creation times of the accounts' posts, except those that have a `flag`.
// $nodes: the accounts' node ids
UNWIND $nodes AS node
MATCH (account)-[:POSTED]->(post)
WHERE id(account) = node AND post.created_at IS NOT NULL AND post.flag IS NULL
RETURN collect(node) AS account, collect(post.created_at.epochMillis) AS time
