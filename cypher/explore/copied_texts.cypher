// Which texts do several accounts post word for word?
// Reposts do not count. `graphsec coordination --by text` also weighs the timing.
// Section: Campaigns
// $length (count, default 20): the minimum number of characters, which excludes greetings
// $limit (count, default 25): the maximum number of texts
MATCH (u:User:Graphsec)-[:POSTED]->(p)
WHERE p.kind <> 'repost' AND size(p.text) >= $length
WITH u, p ORDER BY p.uid
WITH p.text AS text, count(DISTINCT u) AS accounts, collect(p.uid) AS posts,
     min(p.created_at) AS first, max(p.created_at) AS last
WHERE accounts > 1
RETURN accounts, size(posts) AS posts, first, last, text, posts[..5] AS evidence
ORDER BY accounts DESC, text
LIMIT $limit
