// The text, links and media of some posts, in chronological order.
// $nodes: the posts' node ids
UNWIND $nodes AS node
MATCH (post) WHERE id(post) = node
WITH post ORDER BY post.created_at, post.uid
WITH collect(post) AS posts
RETURN [post IN posts | post.text] AS text,
       [post IN posts | [(post)-[:LINKS_TO]->(link) | link.url]] AS links,
       [post IN posts | coalesce(post.media, [])] AS media
