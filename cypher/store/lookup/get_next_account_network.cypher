// Return the network of the account with the smallest uid above a bound.
// $lower_bound: the exclusive bound
MATCH (u:User:Graphsec)
WHERE u.uid > $lower_bound
WITH u ORDER BY u.uid LIMIT 1
RETURN u.network AS network
