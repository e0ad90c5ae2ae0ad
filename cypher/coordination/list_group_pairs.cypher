// List coordinated pairs by group and by descending `shared`, if their run has finished.
// $group: the number of a group, or null for all
// $limit: the maximum number of rows
MATCH (a:Graphsec)-[c:COORDINATES_WITH]->(b)
WHERE ($group IS NULL OR c.group = $group) AND EXISTS { (:Run {uid: c.run, status: 'finished'}) }
RETURN c.group AS group, a.network AS network_a, a.id AS id_a, a.handle AS handle_a,
       b.network AS network_b, b.id AS id_b, b.handle AS handle_b,
       c.shared AS shared, c.by AS by, c.chance AS chance, c.posts AS posts
ORDER BY group, shared DESC, id_a, id_b LIMIT $limit
