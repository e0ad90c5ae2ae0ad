// Find posts by uid.
// $uids: the uids, each as network:id
MATCH (p:Post:Graphsec)
WHERE p.uid IN $uids
RETURN id(p) AS node, p.uid AS uid
