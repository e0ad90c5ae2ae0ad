// Which handles are used on more than one network?
// Case is ignored. Strangers often share a handle, so this is only a lead.
// Section: Identities
// $limit (count, default 25): the maximum number of handles
MATCH (u:User:Graphsec)
WHERE u.handle IS NOT NULL
WITH u ORDER BY u.uid
WITH toLower(u.handle) AS handle, collect(u.uid) AS accounts, count(DISTINCT u.network) AS networks
WHERE networks > 1
RETURN handle, networks, accounts
ORDER BY networks DESC, handle
LIMIT $limit
