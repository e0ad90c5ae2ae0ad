// List the coordinated groups by number, if their run has finished.
MATCH (a)-[c:COORDINATES_WITH]->(b)
WHERE EXISTS { (:Run {uid: c.run, status: 'finished'}) }
UNWIND [a, b] AS account
UNWIND c.by AS kind
WITH c.group AS group, count(DISTINCT account) AS accounts, count(DISTINCT c) AS pairs,
     collect(DISTINCT kind) AS by
RETURN group, accounts, pairs, by ORDER BY group
