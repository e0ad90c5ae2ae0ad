// The roots whose trees have changed since their metrics were computed.
MATCH (root:Unmeasured:Graphsec)
WHERE NOT EXISTS { (root)-[:FORWARDS]->() }
RETURN collect(id(root)) AS nodes
