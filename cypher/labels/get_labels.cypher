// Return the label of each item in a range of node ids.
// $first_id, $last_id: the inclusive range
// $item_type: posts, roots or users
// $task: the prefix of the task's properties
MATCH (n:Graphsec)
WHERE id(n) IN range($first_id, $last_id)
  AND CASE $item_type WHEN 'users' THEN n:User WHEN 'roots' THEN n:Root ELSE n:Post AND NOT n:Missing END
WITH collect(n) AS items
RETURN [n IN items | n.network] AS network,
       [n IN items | n.id] AS id,
       [n IN items | n[$task + '_label']] AS label,
       [n IN items | n[$task + '_score']] AS score,
       [n IN items | n[$task + '_model']] AS model,
       [n IN items | n[$task + '_verdict'] IS NOT NULL] AS has_verdict
