// Delete placeholders that have no relationship and no label of a task.
// $batch_size: the maximum number to delete
MATCH (p:Missing:Graphsec)
WHERE NOT EXISTS { (p)--() } AND none(key IN keys(p) WHERE key ENDS WITH '_label')
WITH p LIMIT $batch_size
DELETE p
RETURN count(*) AS row_count
