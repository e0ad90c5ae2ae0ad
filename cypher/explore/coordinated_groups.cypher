// Which accounts act together?
// Pairs that share the same things within a short time window. `graphsec coordination` finds them.
// Section: Campaigns
// $limit (count, default 60): the maximum number of pairs
MATCH path = (a:User:Graphsec)-[c:COORDINATES_WITH]->(b)
RETURN c.group AS group, a.uid AS account_a, b.uid AS account_b, c.shared AS shared, c.by AS by,
       c.chance AS chance, path AS drawn
ORDER BY group, shared DESC, account_a, account_b
LIMIT $limit
