// Mark the roots of trees that are about to change.
// $nodes: node ids
UNWIND $nodes AS node
MATCH (p) WHERE id(p) = node
SET p:Unmeasured
