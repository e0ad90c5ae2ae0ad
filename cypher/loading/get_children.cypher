// Return the posts that forward or quote the posts in $nodes.
// $nodes: node ids
UNWIND $nodes AS node
MATCH (p)<-[:FORWARDS|QUOTES]-(child:Graphsec) WHERE id(p) = node
RETURN collect(DISTINCT id(child)) AS nodes
