// Return the network of the post with the smallest uid above a bound.
// $lower_bound: the exclusive bound
MATCH (p:Post:Graphsec)
WHERE p.uid > $lower_bound
WITH p ORDER BY p.uid LIMIT 1
RETURN p.network AS network
