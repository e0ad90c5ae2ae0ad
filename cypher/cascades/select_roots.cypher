// The roots that match every filter that is not null.
// $event, $network: the values of these properties
// $since, $until: the inclusive and the exclusive bound of `created_at`
// $label: the value of any property in $label_properties
// $node_label: a node label that also satisfies the $label filter, or null
MATCH (root:Root:Graphsec)
WHERE ($event IS NULL OR root.event = $event)
  AND ($network IS NULL OR root.network = $network)
  AND ($since IS NULL OR root.created_at >= $since)
  AND ($until IS NULL OR root.created_at < $until)
  AND ($label IS NULL
       OR $label IN [key IN $label_properties | root[key]]
       OR $node_label IS NOT NULL AND $node_label IN labels(root))
RETURN collect(id(root)) AS node, collect(coalesce(root.size, 1)) AS size
