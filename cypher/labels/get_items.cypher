// Return posts or users by uid, with the model inputs and one task's properties.
// $nodes: the uids
// $labels_users: true for users, false for posts
// $task: the prefix of the task's properties
UNWIND $nodes AS uid
CALL (uid) {
  MATCH (n:User:Graphsec {uid: uid}) WHERE $labels_users RETURN n
  UNION ALL
  MATCH (n:Post:Graphsec {uid: uid}) WHERE NOT $labels_users RETURN n
}
WITH collect(n) AS items
RETURN [n IN items | id(n)] AS node,
       [n IN items | n.text] AS text,
       [n IN items | n.event] AS event,
       [n IN items | n.event_category] AS event_category,
       [n IN items | n.uid] AS uid,
       [n IN items | n:Root] AS is_root,
       [n IN items | n[$task + '_label']] AS label,
       [n IN items | n[$task + '_score']] AS score,
       [n IN items | n[$task + '_model']] AS model,
       [n IN items | n[$task + '_observed_at'].epochMillis] AS observed_at,
       [n IN items | n[$task + '_predicted']] AS predicted,
       [n IN items | n[$task + '_verdict']] AS verdict,
       [n IN items | n[$task + '_verdict_at'].epochMillis] AS verdict_at
