// Store the predictions for items that have the same predicted label.
// $node, $score: one entry per item
// $score_key: the name of the score property
// $properties: the label and model properties, which are equal for all items
// $added_labels, $removed_labels: lists of node labels
UNWIND range(0, size($node) - 1) AS i
MATCH (n) WHERE id(n) = $node[i]
SET n += $properties, n[$score_key] = $score[i]
SET n:$($added_labels)
REMOVE n:$($removed_labels)
