// Return the uid and text of each post in a batch that has a text.
// $nodes: the posts' node ids
UNWIND $nodes AS node
MATCH (post) WHERE id(post) = node AND post.text IS NOT NULL
WITH collect(post) AS posts
RETURN [post IN posts | post.uid] AS uid, [post IN posts | post.text] AS text
