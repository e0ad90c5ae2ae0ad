// Return the uids of the posts or users that have a verdict.
// $task: the prefix of the task's properties
// $labels_users: true for users, false for posts
MATCH (n:Graphsec)
WHERE CASE WHEN $labels_users THEN n:User ELSE n:Post END AND n[$task + '_verdict'] IS NOT NULL
RETURN collect(n.uid) AS uid
