// Return the node ids of all posts that are not Missing, in time order, with undated posts last.
MATCH (post:Post:Graphsec) WHERE NOT post:Missing
WITH post ORDER BY post.created_at, post.uid
RETURN collect(id(post)) AS node
