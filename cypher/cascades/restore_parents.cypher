// Move reposts from their inferred parents back to their recorded parents.
// $root, $post: node ids, one element per repost
UNWIND range(0, size($post) - 1) AS i
MATCH (root) WHERE id(root) = $root[i]
MATCH (post)-[inferred:FORWARDS]->() WHERE id(post) = $post[i]
MATCH (original:Post:Graphsec {uid: inferred.instead_of})
SET root:Unmeasured
CREATE (post)-[:FORWARDS {kind: inferred.kind, basis: 'recorded'}]->(original)
DELETE inferred
