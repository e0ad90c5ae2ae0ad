// Return the seed, accepted and proposed links between accounts.
MATCH (:Graphsec)-[s:SAME_AS]->(:Graphsec)
WHERE s.status IN ['seed', 'accepted', 'proposed']
WITH collect(s) AS links
RETURN [s IN links | id(startNode(s))] AS a,
       [s IN links | id(endNode(s))] AS b,
       [s IN links | s.status] AS status,
       [s IN links | toFloat(s.score)] AS score
