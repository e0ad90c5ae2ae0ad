// Return the node ids of the distinct authors of a batch of posts.
// $nodes: the posts' node ids
UNWIND $nodes AS node
MATCH (author:User)-[:POSTED]->(post) WHERE id(post) = node
RETURN collect(DISTINCT id(author)) AS node
