// The parent, author and descendant count of every post in some trees. -1 stands for null.
// $nodes: the roots' node ids
UNWIND $nodes AS node
MATCH (root) WHERE id(root) = node
MATCH (root)<-[:FORWARDS*0..]-(post)
WITH DISTINCT post
OPTIONAL MATCH (post)-[:FORWARDS]->(parent)
OPTIONAL MATCH (post)<-[:POSTED]-(author)
RETURN collect(id(post)) AS node,
       collect(coalesce(id(parent), -1)) AS parent,
       collect(coalesce(id(author), -1)) AS author,
       collect(coalesce(post.descendants, 0)) AS descendants
