// Return posts and their authors as columns, in the order of $nodes.
// $nodes: the posts' uids
UNWIND range(0, size($nodes) - 1) AS i
MATCH (p:Post:Graphsec {uid: $nodes[i]})
OPTIONAL MATCH (p)<-[:POSTED]-(u)
WITH p, u ORDER BY i
WITH collect(p) AS posts, collect([u]) AS authors
RETURN [p IN posts | p.uid] AS uid,
       [p IN posts | p.network] AS network,
       [p IN posts | p.id] AS id,
       [author IN authors | author[0].uid] AS account,
       [author IN authors | coalesce(author[0].handle, author[0].id)] AS author,
       [p IN posts | p.created_at.epochMillis] AS created_at,
       [p IN posts | p.text] AS text,
       [p IN posts | p.url] AS url,
       [p IN posts | p.kind] AS kind,
       [p IN posts | p.parent] AS parent,
       [p IN posts | coalesce(p.descendants, 0)] AS descendants,
       [p IN posts | p.event] AS event,
       [p IN posts | p.flag] AS flag,
       [p IN posts | p.position.latitude] AS lat,
       [p IN posts | p.position.longitude] AS lon,
       [author IN authors | author[0].location] AS author_location
