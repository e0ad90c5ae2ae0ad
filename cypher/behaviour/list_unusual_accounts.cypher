// List the unusual accounts by descending score, if the run that clustered them has finished.
// $limit: the maximum number of rows
MATCH (c:Cluster:Graphsec) WHERE EXISTS { (:Run {uid: c.run, status: 'finished'}) }
WITH c LIMIT 1
MATCH (u:Unusual:Graphsec)
WITH u ORDER BY coalesce(u.vertical_score, 0) DESC, u.horizontal_score DESC, u.uid LIMIT $limit
RETURN u.network AS network, u.id AS id, u.handle AS handle,
       head([(u)-[:IN_CLUSTER]->(k) | toInteger(last(split(k.uid, ':')))]) AS cluster,
       true AS unusual, u.horizontal_score AS horizontal_score, u.vertical_score AS vertical_score,
       u.unusual_reason AS reason
