// Store a run's proposals. A link with any status other than 'proposed' is not changed.
// $a, $b: node ids; $a holds the account with the smaller uid
// $score, $method, $similarity, $weights: one value per pair
// $evidence: the feature group of each element of a pair's weights
// $run: the run's uid
UNWIND range(0, size($a) - 1) AS i
MATCH (a) WHERE id(a) = $a[i]
MATCH (b) WHERE id(b) = $b[i]
MERGE (a)-[link:SAME_AS]->(b)
WITH i, link WHERE link.status IS NULL OR link.status = 'proposed'
SET link = {
  status: 'proposed', score: $score[i], method: $method[i], location_check: 'unknown',
  similarity: $similarity[i], weights: $weights[i], run: $run,
  evidence: CASE WHEN $weights[i] IS NOT NULL THEN $evidence END
}
