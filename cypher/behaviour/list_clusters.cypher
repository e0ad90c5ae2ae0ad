// List the behaviour clusters by number, if their run has finished.
MATCH (c:Cluster:Graphsec) WHERE EXISTS { (:Run {uid: c.run, status: 'finished'}) }
RETURN toInteger(last(split(c.uid, ':'))) AS cluster, c.method AS method, c.size AS size,
       c.description AS description
ORDER BY cluster
