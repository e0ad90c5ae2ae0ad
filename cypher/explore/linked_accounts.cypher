// Which accounts may be one person's?
// Proposals come first, best first. Rejected links are omitted. `graphsec link` finds them.
// Section: Identities
// $limit (count, default 25): the maximum number of links
MATCH path = (a:User:Graphsec)-[s:SAME_AS]->(b)
WHERE s.status <> 'rejected'
RETURN a.uid AS account_a, a.handle AS handle_a, b.uid AS account_b, b.handle AS handle_b,
       s.status AS status, s.score AS score, s.location_check AS location_check, path AS drawn
ORDER BY status <> 'proposed', coalesce(score, 0) DESC, account_a, account_b
LIMIT $limit
