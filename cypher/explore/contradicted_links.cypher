// Which links does the location check contradict?
// The two accounts were too far apart at one time. `graphsec verify` flags a person's link, and keeps it.
// Section: Identities
// $limit (count, default 25): the maximum number of links
MATCH (a:User:Graphsec)-[s:SAME_AS {location_check: 'contradicted'}]->(b)
WHERE s.status <> 'rejected'
RETURN a.uid AS account_a, b.uid AS account_b, s.status AS status,
       s.conflicts AS conflicts, s.meetings AS meetings
ORDER BY conflicts DESC, account_a, account_b
LIMIT $limit
