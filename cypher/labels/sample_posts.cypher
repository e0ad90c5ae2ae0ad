// Return a systematic sample of the posts that have text, with the sampling interval as weight.
// $size: the approximate maximum number of posts
WITH COUNT { (:Post) } / $size + 1 AS step
OPTIONAL MATCH (n:Post:Graphsec)
WHERE id(n) % step = 0 AND n.text IS NOT NULL
WITH step, collect(n) AS items
RETURN [n IN items | id(n)] AS node,
       [n IN items | n.text] AS text,
       [n IN items | n.event] AS event,
       [n IN items | n.event_category] AS event_category,
       [n IN items | step] AS weight
