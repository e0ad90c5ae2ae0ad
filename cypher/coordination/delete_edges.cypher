// Delete one batch of the edges that an earlier run created.
// $batch_size: the maximum number of edges to delete
MATCH (:Graphsec)-[edge:COORDINATES_WITH]->(:Graphsec)
WHERE edge.run IS NOT NULL
WITH edge LIMIT $batch_size
DELETE edge
RETURN count(*) AS row_count
