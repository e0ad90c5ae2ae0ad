// The accounts that have a score from an earlier run.
MATCH (user:User:Graphsec)
WHERE user.horizontal_score IS NOT NULL
RETURN collect(id(user)) AS node
