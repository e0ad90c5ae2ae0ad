// Return every SAME_AS relationship, of any status. `a` is the account with the smaller uid.
// $include_candidates: whether to add, with the status 'candidate', each MAYBE_SAME_AS
//   relationship whose pair has no SAME_AS
WITH COLLECT { MATCH (:Graphsec)-[link:SAME_AS]->(:Graphsec) RETURN link }
  + CASE WHEN $include_candidates THEN COLLECT {
      MATCH (a:Graphsec)-[link:MAYBE_SAME_AS]->(b:Graphsec)
      WHERE NOT (a)-[:SAME_AS]->(b)
      RETURN link
    } ELSE [] END AS links
RETURN [link IN links | id(startNode(link))] AS a,
       [link IN links | id(endNode(link))] AS b,
       [link IN links | CASE type(link) WHEN 'SAME_AS' THEN link.status ELSE 'candidate' END]
         AS status,
       [link IN links | toFloat(link.score)] AS score,
       [link IN links | link.method] AS method,
       [link IN links | coalesce(link.location_check, 'unknown')] AS location_check
