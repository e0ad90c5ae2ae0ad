// Return the node ids of all accounts, sorted by uid to be independent of the order of loads.
MATCH (user:User:Graphsec)
WITH user ORDER BY user.uid
RETURN collect(id(user)) AS node
