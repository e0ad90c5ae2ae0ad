// The level, author and timestamp of every post in one tree. A flagged post's timestamp is null.
// $uid: the root's uid
MATCH (root:Post:Graphsec {uid: $uid})
MATCH path = (root)<-[:FORWARDS*0..]-(post)
WITH post, min(length(path)) AS level  // min() lets the planner use a breadth-first search
OPTIONAL MATCH (post)<-[:POSTED]-(author)
WITH collect([
  level, id(author), CASE WHEN post.flag IS NULL THEN post.created_at.epochMillis END
]) AS rows
RETURN [row IN rows | row[0]] AS level,
       [row IN rows | row[1]] AS author,
       [row IN rows | row[2]] AS time
