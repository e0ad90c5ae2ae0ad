// One share event per repost. The object is the recorded parent, never an inferred one.
// $nodes: the node ids of the posts to read
UNWIND $nodes AS node
MATCH (post)-[edge:FORWARDS]->(parent) WHERE id(post) = node AND edge.kind = 'repost'
WITH post, post.created_at.epochMillis AS time,
     CASE WHEN edge.basis <> 'inferred' THEN id(parent)
          ELSE COLLECT { MATCH (original:Post {uid: edge.instead_of}) RETURN id(original) }[0]
     END AS object
WHERE time IS NOT NULL AND object IS NOT NULL
MATCH (post)<-[:POSTED]-(author)
RETURN collect(id(post)) AS post, collect(id(author)) AS account, collect(time) AS time,
       collect(object) AS object
