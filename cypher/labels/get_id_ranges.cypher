// Partition the posts or users into ranges of node ids, which avoids a list of all ids.
// $labels_users: true for users, false for posts
// $size: the number of ids per range
MATCH (n:Graphsec)
WHERE CASE WHEN $labels_users THEN n:User ELSE n:Post END
WITH id(n) / $size AS range_index, count(*) AS node_count
RETURN range_index * $size AS first_id, (range_index + 1) * $size - 1 AS last_id, node_count
ORDER BY first_id
