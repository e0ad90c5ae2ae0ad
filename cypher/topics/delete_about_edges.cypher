// Delete one batch of the ABOUT edges to LDA topics.
// $batch_size: the maximum number of edges
MATCH (:Topic:Graphsec {method: 'lda'})<-[about:ABOUT]-()
WITH about LIMIT $batch_size
DELETE about
RETURN count(*) AS row_count
