// Where did a person overrule the model?
// These show what the model gets wrong, and make good training examples.
// Section: Labels
// $limit (count, default 25): the maximum number of items
MATCH (n:User|Post)
WHERE n:Graphsec
UNWIND ['topic', 'anomaly', 'witness', 'rumour', 'suspect'] AS task
WITH n, task WHERE n[task + '_verdict'] <> n[task + '_predicted']
RETURN task, n.uid AS item, n[task + '_verdict'] AS person, n[task + '_predicted'] AS model,
       n[task + '_score'] AS score, coalesce(n.text, n.handle) AS about
ORDER BY task, item
LIMIT $limit
