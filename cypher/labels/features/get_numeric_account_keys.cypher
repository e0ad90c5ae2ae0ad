// Return the keys of the accounts' numeric and Boolean properties, by descending frequency.
MATCH (user:User:Graphsec)
UNWIND [key IN keys(user) WHERE user[key] IS :: ANY<INTEGER | FLOAT | BOOLEAN>] AS key
WITH key, count(*) AS account_count
RETURN key ORDER BY account_count DESC, key
