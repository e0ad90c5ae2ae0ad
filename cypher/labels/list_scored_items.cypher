// List items that have a score for a task, in no particular order.
// $task: the prefix of the task's properties
// $items: what the task labels: posts, roots or users
// $limit: the maximum number of rows
CALL () {
  WITH $items AS items WHERE items = 'posts' MATCH (n:Post:Graphsec) RETURN n
  UNION ALL
  WITH $items AS items WHERE items = 'roots' MATCH (n:Root:Graphsec) RETURN n
  UNION ALL
  WITH $items AS items WHERE items = 'users' MATCH (n:User:Graphsec) RETURN n
}
WITH n WHERE n[$task + '_score'] IS NOT NULL
RETURN n.uid AS uid LIMIT $limit
