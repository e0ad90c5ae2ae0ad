// Move reposts to their inferred parents. The new edge keeps the recorded parent in `instead_of`.
// $root, $post, $parent: node ids, one element per repost
UNWIND range(0, size($post) - 1) AS i
MATCH (root) WHERE id(root) = $root[i]
MATCH (parent) WHERE id(parent) = $parent[i]
MATCH (post)-[recorded:FORWARDS]->(original) WHERE id(post) = $post[i]
SET root:Unmeasured
CREATE (post)-[:FORWARDS {
  kind: recorded.kind, basis: 'inferred', instead_of: original.uid
}]->(parent)
DELETE recorded
