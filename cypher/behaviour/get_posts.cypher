// The posts of some accounts. A flagged post's timestamp is null.
// $nodes: the accounts' node ids
UNWIND $nodes AS node
MATCH (user)-[:POSTED]->(post) WHERE id(user) = node
WITH collect(node) AS account, collect(post) AS posts
RETURN account,
       [post IN posts | CASE WHEN post.flag IS NULL THEN post.created_at.epochMillis END] AS time,
       [post IN posts | post.kind] AS kind,
       [post IN posts | post.text] AS text,
       [post IN posts | COUNT { (post)-[:LINKS_TO]->() } > 0] AS has_link
