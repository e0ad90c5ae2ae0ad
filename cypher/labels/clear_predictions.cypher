// Remove one task's predictions from a range of node ids. Verdicts are kept.
// $first_id, $last_id: the inclusive range
// $task: the prefix of the task's properties
// $node_labels: the node labels of the task's positive items
// $has_topics: whether the task's predictions include ABOUT relationships
// $keep_roots: whether to skip the roots
MATCH (n:Graphsec)
WHERE id(n) IN range($first_id, $last_id)
  AND n[$task + '_label'] IS NOT NULL AND NOT ($keep_roots AND n:Root)
REMOVE n[$task + '_score'], n[$task + '_model'], n[$task + '_predicted'], n[$task + '_observed_at']
WITH n WHERE n[$task + '_verdict'] IS NULL
REMOVE n[$task + '_label'], n:$($node_labels)
WITH n WHERE $has_topics
MATCH (n)-[about:ABOUT]->(:Topic {method: 'trained'})
DELETE about
