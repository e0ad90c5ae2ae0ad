// Return an account's id and handle, and the uids and distinct texts of its posts.
// $uid: the account's uid
MATCH (u:User:Graphsec {uid: $uid})
OPTIONAL MATCH (u)-[:POSTED]->(p:Graphsec)
RETURN u.id AS id, u.handle AS handle, collect(p.uid) AS post_uids,
       collect(DISTINCT p.text) AS texts
