// Find accounts by uid.
// $uids: the uids, each as network:id
MATCH (u:User:Graphsec)
WHERE u.uid IN $uids
RETURN id(u) AS node, u.uid AS uid
