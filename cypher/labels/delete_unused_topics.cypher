// Delete the trained topics that have no relationships.
MATCH (topic:Topic:Graphsec {method: 'trained'})
WHERE NOT EXISTS { (topic)--() }
DELETE topic
