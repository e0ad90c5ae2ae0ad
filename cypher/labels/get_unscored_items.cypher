// Return the number of items in a range of node ids, and those that a model has not scored.
// $first_id, $last_id: the inclusive range
// $item_type: posts, roots or users
// $task: the prefix of the task's properties
// $model: the model identifier
MATCH (n:Graphsec)
WHERE id(n) IN range($first_id, $last_id)
  AND CASE $item_type WHEN 'users' THEN n:User WHEN 'roots' THEN n:Root ELSE n:Post AND NOT n:Missing END
WITH count(n) AS item_count,
     collect(CASE n[$task + '_model'] WHEN $model THEN null ELSE n END) AS items
RETURN item_count,
       [n IN items | id(n)] AS node,
       [n IN items | n.text] AS text,
       [n IN items | n.event] AS event,
       [n IN items | n.event_category] AS event_category,
       [n IN items | n[$task + '_verdict'] IS NOT NULL] AS has_verdict
