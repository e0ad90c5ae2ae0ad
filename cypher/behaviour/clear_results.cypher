// Remove an earlier run's scores and cluster memberships from some accounts.
// $node: the accounts' node ids
UNWIND $node AS node
MATCH (user) WHERE id(user) = node
REMOVE user:Unusual, user.horizontal_score, user.vertical_score, user.unusual_reason
WITH user
MATCH (user)-[membership:IN_CLUSTER]->(:Cluster:Graphsec)
DELETE membership
