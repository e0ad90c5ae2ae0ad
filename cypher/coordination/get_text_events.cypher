// One share event per post, with its text as the object. Reposts, which copy it, are excluded.
// $nodes: the node ids of the posts to read
UNWIND $nodes AS node
MATCH (post) WHERE id(post) = node AND coalesce(post.kind, '') <> 'repost'
WITH post, post.text AS text, post.created_at.epochMillis AS time
WHERE time IS NOT NULL AND text IS NOT NULL
MATCH (post)<-[:POSTED]-(author)
RETURN collect(id(post)) AS post, collect(id(author)) AS account, collect(time) AS time,
       collect(text) AS object
