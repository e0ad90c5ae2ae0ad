// Store the six tree metrics on each root, and `descendants` on each post that has a child.
// The running time is linear in the size of a tree, for any shape.
// $nodes: the roots' node ids
UNWIND $nodes AS node
MATCH (root) WHERE id(root) = node
CALL (root) {
  // min() lets the planner use a breadth-first search, which materialises no paths.
  MATCH path = (root)<-[:FORWARDS*0..]-(post)
  WITH post, min(length(path)) AS level
  WITH post, level, EXISTS { (post)<-[:FORWARDS]-() } AS has_child
  ORDER BY level DESC
  RETURN collect(level) AS levels,
         collect(CASE WHEN has_child AND level > 0 THEN post END) AS forwarders,
         collect(CASE WHEN NOT has_child AND post.descendants > 0 THEN post END) AS new_leaves,
         count(DISTINCT post.author) AS reach,
         max(post:Missing) AS incomplete
}
FOREACH (post IN new_leaves | REMOVE post.descendants)
WITH root, levels, forwarders, reach, incomplete, size(levels) AS n
CALL (levels) {
  UNWIND levels AS level
  WITH level, count(*) AS breadth
  RETURN max(level) AS depth, max(breadth) AS max_breadth
}
// Structural virality (Goel et al., 2016) is the mean distance over all pairs of posts. The sum of
// the distances equals the sum of s * (n - s) over the edges, where s is the subtree's size.
CALL (forwarders, n) {
  UNWIND forwarders AS post
  // `forwarders` is in order of descending level, and each call reads the earlier calls' writes.
  CALL (post) {
    MATCH (post)<-[:FORWARDS]-(child)
    WITH sum(1 + coalesce(child.descendants, 0)) AS descendants
    SET post.descendants = descendants
    RETURN descendants + 1 AS subtree_size
  }
  RETURN sum(toFloat(subtree_size) * (n - subtree_size)) AS inner_edge_sum
}
WITH *, toFloat(n - 1 - size(forwarders)) * (n - 1) AS leaf_edge_sum
SET root:Root,
    root += {
      size: n,
      depth: depth,
      max_breadth: max_breadth,
      forwarders: size(forwarders),
      reach: reach,
      structural_virality:
        CASE WHEN n > 1 THEN (inner_edge_sum + leaf_edge_sum) / (n * (n - 1) / 2.0) END,
      incomplete: incomplete,
      descendants: CASE WHEN n > 1 THEN n - 1 END
    }
REMOVE root:Unmeasured
