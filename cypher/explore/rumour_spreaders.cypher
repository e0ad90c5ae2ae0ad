// Who takes part in the most rumours?
// Accounts with a post in the tree of a flagged root. Denying a rumour is taking part too.
// Section: Labels
// $limit (count, default 25): the maximum number of accounts
MATCH (root:Rumour:Graphsec)<-[:FORWARDS*0..]-(p)
WITH DISTINCT root, p
MATCH (u)-[:POSTED]->(p)
WITH u, count(DISTINCT root) AS rumours, count(CASE WHEN p = root THEN 1 END) AS started,
     count(*) AS posts
RETURN u.uid AS account, u.handle AS handle, rumours, started, posts
ORDER BY rumours DESC, started DESC, posts DESC, account
LIMIT $limit
