// Return the profile counts of each post's author, in the order of $nodes; null where unknown.
// $nodes: the posts' node ids
UNWIND $nodes AS node
MATCH (post) WHERE id(post) = node
WITH collect({user: head([(post)<-[:POSTED]-(user) | user])}) AS rows
RETURN [row IN rows | toFloat(row.user.followers)] AS followers,
       [row IN rows | toFloat(row.user.following)] AS following,
       [row IN rows | toFloat(row.user.posts)] AS posts,
       [row IN rows | toFloat(toInteger(row.user.verified))] AS verified
