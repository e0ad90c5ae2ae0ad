// Create an edge for each coordinated pair of accounts, with the co-occurring posts as evidence.
// $a, $b: the accounts' node ids, one element per pair
// $shared, $by, $chance, $group: the columns that `Graph.coordination` returns
// $posts: for each pair, the node ids of both accounts' posts
// $window: the time window in seconds
// $run: the run's uid
UNWIND range(0, size($a) - 1) AS i
MATCH (a) WHERE id(a) = $a[i]
MATCH (b) WHERE id(b) = $b[i]
CREATE (a)-[:COORDINATES_WITH {
  shared: $shared[i], by: split($by[i], ' '), chance: $chance[i], group: $group[i],
  posts: COLLECT { UNWIND $posts[i] AS node MATCH (post) WHERE id(post) = node RETURN post.uid },
  window: $window, run: $run
}]->(b)
