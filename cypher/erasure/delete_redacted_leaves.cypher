// Delete redacted posts that no post forwards or quotes.
// $batch_size: the maximum number to delete
MATCH (p:Missing:Graphsec {forgotten: true})
WHERE NOT EXISTS { (p)<-[:FORWARDS|QUOTES]-() }
WITH p LIMIT $batch_size
DETACH DELETE p
RETURN count(*) AS row_count
