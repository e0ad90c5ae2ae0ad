// Return the node id of every post.
MATCH (p:Post:Graphsec)
RETURN collect(id(p)) AS node
