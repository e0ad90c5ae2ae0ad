// List the uids of an account's posts that have text, the latest first.
// $uid: the account's uid
// $limit: the maximum number of rows
MATCH (:User:Graphsec {uid: $uid})-[:POSTED]->(p) WHERE p.text IS NOT NULL
RETURN p.uid AS uid ORDER BY coalesce(p.created_at.epochMillis, 0) DESC, uid LIMIT $limit
