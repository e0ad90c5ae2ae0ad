// Return the node id, text and timestamp of each post in a batch that has a text.
// $nodes: the posts' node ids
MATCH (post) WHERE id(post) IN $nodes AND post.text IS NOT NULL
WITH collect(post) AS posts
RETURN [post IN posts | id(post)] AS node,
       [post IN posts | post.text] AS text,
       [post IN posts | post.created_at.epochMillis] AS created_at
