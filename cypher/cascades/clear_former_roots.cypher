// Remove the tree metrics from former roots, which now have a parent.
// $batch_size: the maximum number of posts to update
MATCH (post:Unmeasured:Graphsec)-[:FORWARDS]->()
WITH post LIMIT $batch_size
REMOVE post:Root:Unmeasured, post.size, post.depth, post.max_breadth, post.forwarders, post.reach,
       post.structural_virality, post.incomplete
RETURN count(*) AS row_count
