// Replace all of one task's properties, for items that have the same resulting label.
// $node, $properties: one entry per item; a null value removes the property
// $added_labels, $removed_labels: lists of node labels
UNWIND range(0, size($node) - 1) AS i
MATCH (n) WHERE id(n) = $node[i]
SET n += $properties[i]
SET n:$($added_labels)
REMOVE n:$($removed_labels)
