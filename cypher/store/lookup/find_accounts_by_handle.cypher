// Find up to ten accounts by handle. Handles are not indexed, so this scans all accounts.
// $handle: the handle, with or without a leading @
MATCH (u:User:Graphsec)
WHERE u.handle IN [$handle, ltrim($handle, '@')]
RETURN id(u) AS node, u.uid AS uid
ORDER BY uid LIMIT 10
