// List account links: those with no `observed_at` first, then the latest, then by descending score.
// $statuses: the statuses to include, or an empty list for all
// $limit: the maximum number of rows
MATCH (a:Graphsec)-[s:SAME_AS]->(b) WHERE $statuses = [] OR s.status IN $statuses
WITH a, s, b ORDER BY s.observed_at DESC, s.score DESC, a.uid LIMIT $limit
RETURN a.network AS network_a, a.id AS id_a, a.handle AS handle_a,
       b.network AS network_b, b.id AS id_b, b.handle AS handle_b,
       s.status AS status, toFloat(s.score) AS score, s.method AS method,
       s.location_check AS location_check
