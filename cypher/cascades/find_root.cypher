// The root of the tree that contains a post. Its node id is for the columnar queries.
// $uid: the post's uid
MATCH (post:Post:Graphsec {uid: $uid})
MATCH (post)-[:FORWARDS*0..]->(root:Root)
WITH DISTINCT root
RETURN [id(root)] AS node, [root.size] AS size, [root.uid] AS uid
