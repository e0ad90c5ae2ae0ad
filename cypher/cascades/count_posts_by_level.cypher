// The number of posts on each level of one tree. The root is on level 0.
// $uid: the root's uid
MATCH (root:Post:Graphsec {uid: $uid})
MATCH path = (root)<-[:FORWARDS*0..]-(post)
WITH post, min(length(path)) AS level  // min() lets the planner use a breadth-first search
WITH level, count(*) AS breadth ORDER BY level
RETURN collect(level) AS level, collect(breadth) AS breadth
