// Delete the proposals and candidates that earlier runs stored between two networks.
// $nodes: node ids of accounts in the network with the smaller uids
// $network: the other network's name
// $methods: the methods whose proposals are deleted
// $run: the uid of the current run, whose relationships are kept
UNWIND $nodes AS node
MATCH (a)-[link:SAME_AS|MAYBE_SAME_AS]->(b:Graphsec)
WHERE id(a) = node AND coalesce(link.run, '') <> $run AND b.network = $network
  AND (type(link) = 'MAYBE_SAME_AS' OR link.status = 'proposed' AND link.method IN $methods)
DELETE link
