// Some posts and all their descendants.
// $nodes: the posts' node ids
UNWIND $nodes AS node
MATCH (top) WHERE id(top) = node
// A traversal stops at other members of $nodes, which start their own, so each post is read once.
MATCH (top)((parent)<-[:FORWARDS]-(child) WHERE NOT id(child) IN $nodes)*(post)
WITH DISTINCT post
RETURN collect(id(post)) AS node
