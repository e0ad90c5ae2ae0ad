// How many items have each label?
// For each task, with the number of labels that are a person's verdict.
// Section: Labels
MATCH (n:User|Post)
WHERE n:Graphsec
UNWIND ['topic', 'anomaly', 'witness', 'rumour', 'suspect'] AS task
WITH task, n[task + '_label'] AS label, n[task + '_verdict'] AS verdict
WHERE label IS NOT NULL
RETURN task, label, count(*) AS items, count(verdict) AS by_person
ORDER BY task, items DESC, label
