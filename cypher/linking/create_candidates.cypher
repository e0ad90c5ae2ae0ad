// Store the pairs that a run scored but did not propose.
// $a, $b: node ids; $a holds the account with the smaller uid
// $score, $method, $similarity, $weights, $location_check: one value per pair
// $evidence: the feature group of each element of a pair's weights
// $run: the run's uid
UNWIND range(0, size($a) - 1) AS i
MATCH (a) WHERE id(a) = $a[i]
MATCH (b) WHERE id(b) = $b[i]
CREATE (a)-[:MAYBE_SAME_AS {
  score: $score[i], method: $method[i], location_check: $location_check[i],
  similarity: $similarity[i], weights: $weights[i], run: $run,
  evidence: CASE WHEN $weights[i] IS NOT NULL THEN $evidence END
}]->(b)
