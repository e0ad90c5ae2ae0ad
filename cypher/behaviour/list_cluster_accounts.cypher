// List the members of the behaviour clusters, if their run has finished.
// $cluster: the number of a cluster, or null for all
// $limit: the maximum number of accounts from each cluster, which are read in storage order
MATCH (c:Cluster:Graphsec) WHERE EXISTS { (:Run {uid: c.run, status: 'finished'}) }
WITH c, toInteger(last(split(c.uid, ':'))) AS cluster
WHERE $cluster IS NULL OR cluster = $cluster
CALL (c) { MATCH (c)<-[:IN_CLUSTER]-(u) RETURN u LIMIT $limit }
RETURN u.network AS network, u.id AS id, u.handle AS handle, cluster, u:Unusual AS unusual,
       u.horizontal_score AS horizontal_score, u.vertical_score AS vertical_score,
       u.unusual_reason AS reason
ORDER BY cluster, network, id
