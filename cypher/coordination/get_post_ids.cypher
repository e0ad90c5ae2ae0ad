// The `id` property of some posts.
// $nodes: the posts' node ids
UNWIND $nodes AS node
MATCH (post) WHERE id(post) = node
RETURN collect(node) AS post, collect(post.id) AS id
