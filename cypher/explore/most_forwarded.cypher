// Whose posts are forwarded most?
// Counts the direct reposts, quotes and replies by other accounts.
// Section: Trees
// $limit (count, default 25): the maximum number of accounts
MATCH (u:User:Graphsec)-[:POSTED]->(p)<-[:FORWARDS]-(child)
WHERE child.author IS NULL OR child.author <> u.id
WITH u, count(*) AS forwards, count(DISTINCT child.author) AS forwarders, count(DISTINCT p) AS posts
RETURN u.uid AS account, u.handle AS handle, forwards, forwarders, posts
ORDER BY forwards DESC, account
LIMIT $limit
