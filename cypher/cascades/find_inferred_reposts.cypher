// The reposts in some trees whose parent was inferred.
// $nodes: the roots' node ids
UNWIND $nodes AS node
MATCH (root) WHERE id(root) = node
MATCH (root)<-[:FORWARDS*]-(post)
WITH DISTINCT root, post
MATCH (post)-[edge:FORWARDS]->()
WHERE edge.instead_of IS NOT NULL
RETURN collect(id(root)) AS root, collect(id(post)) AS post
