// Return the latest run, if any, that may have changed an item's neighbours.
MATCH (r:Run:Graphsec)
WHERE r.command IN ['load', 'collect', 'infer-parents', 'forget']
RETURN r.uid AS uid
ORDER BY r.started_at DESC
LIMIT 1
