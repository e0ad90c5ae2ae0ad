// Delete the links, hashtags, categories and aliases that nothing refers to.
// $batch_size: the maximum number to delete
CALL () {
  MATCH (n:(Link|Hashtag|Category)&Graphsec) WHERE NOT EXISTS { (n)--() }
  RETURN n
  UNION
  MATCH (n:Alias&Graphsec) WHERE NOT EXISTS { (:Post {uid: n.post}) }
  RETURN n
}
WITH n LIMIT $batch_size
DELETE n
RETURN count(*) AS row_count
