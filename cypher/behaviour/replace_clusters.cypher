// Replace all clusters, and return each new cluster's number and element id.
// $clusters: a list of maps, each with `cluster` (the number), `size` and `description`
// $method: the clustering method
// $run: the run's uid
CALL () {
  MATCH (previous:Cluster:Graphsec)
  DETACH DELETE previous
}
UNWIND $clusters AS row
CREATE (cluster:Cluster:Graphsec {
  uid: $method + ':' + row.cluster, method: $method, size: row.size,
  description: row.description, run: $run
})
RETURN collect(row.cluster) AS numbers, collect(elementId(cluster)) AS element_ids
