// Store the scores and the cluster of some accounts. Each parameter has one element per account.
// $node: the account's node id
// $cluster: the cluster's element id, or null
// $horizontal_score, $vertical_score: the outlier score and the change-point score
// $reason: the explanation for an unusual account, or null
UNWIND range(0, size($node) - 1) AS i
MATCH (user) WHERE id(user) = $node[i]
SET user.horizontal_score = $horizontal_score[i], user.vertical_score = $vertical_score[i],
    user.unusual_reason = $reason[i]
FOREACH (_ IN CASE WHEN $reason[i] IS NULL THEN [] ELSE [1] END | SET user:Unusual)
WITH user, i
MATCH (cluster) WHERE elementId(cluster) = $cluster[i]
CREATE (user)-[:IN_CLUSTER]->(cluster)
