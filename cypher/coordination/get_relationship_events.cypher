// One share event per link or hashtag of a post. Reposts, which copy them, are excluded.
// $nodes: the node ids of the posts to read
// $type: the relationship type, LINKS_TO or TAGGED
UNWIND $nodes AS node
MATCH (post)-[edge:LINKS_TO|TAGGED]->(object) WHERE id(post) = node AND type(edge) = $type
WITH post, object, post.created_at.epochMillis AS time
WHERE time IS NOT NULL AND coalesce(post.kind, '') <> 'repost'
MATCH (post)<-[:POSTED]-(author)
RETURN collect(id(post)) AS post, collect(id(author)) AS account, collect(time) AS time,
       collect(id(object)) AS object
