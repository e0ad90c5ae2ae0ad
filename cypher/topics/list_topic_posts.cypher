// List the uids of a topic's posts by descending score.
// $uid: the topic's uid
// $candidate_count: the number of highest-scoring posts to read
// $distinct: whether to keep one post for each text among those
// $limit: the maximum number of rows
MATCH (:Topic:Graphsec {uid: $uid})<-[about:ABOUT]-(p)
WITH p, toFloat(about.score) AS score ORDER BY score DESC LIMIT $candidate_count
WITH CASE WHEN $distinct THEN p.text ELSE p.uid END AS key, min(p.uid) AS uid, max(score) AS score
RETURN uid, score ORDER BY score DESC, uid LIMIT $limit
