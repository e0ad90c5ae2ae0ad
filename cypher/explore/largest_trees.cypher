// Which posts spread furthest?
// Virality is the mean distance between two posts of a tree: near 2 for a broadcast, more for word of mouth.
// Section: Trees
// $limit (count, default 25): the maximum number of trees
MATCH (r:Root:Graphsec)
WHERE r.size > 1
RETURN r.uid AS root, r.size AS size, r.depth AS depth, r.max_breadth AS max_breadth,
       r.structural_virality AS virality, r.rumour_label AS label, r.text AS text
ORDER BY size DESC, root
LIMIT $limit
