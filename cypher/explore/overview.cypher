// What does each network contain?
// Missing posts are parents that the data refer to but do not contain.
// Section: Overview
MATCH (n:User|Post)
WHERE n:Graphsec
RETURN n.network AS network,
       count(CASE WHEN n:User THEN 1 END) AS accounts,
       count(CASE WHEN n:Post AND NOT n:Missing THEN 1 END) AS posts,
       count(CASE WHEN n:Missing THEN 1 END) AS missing,
       min(CASE WHEN n:Post AND n.flag IS NULL THEN n.created_at END) AS first_post,
       max(CASE WHEN n:Post AND n.flag IS NULL THEN n.created_at END) AS last_post
ORDER BY network
