// Return the candidates for ranking: among the top full-text matches, the top posts by text score,
// by forward count, by time offset and by distance. A repost with its parent's text is excluded.
// $query: a Lucene query
// $max_matches: the number of full-text matches to consider
// $count_per_criterion: the number of posts to take by each of the four criteria
// $at: the target time; null for the current time
// $near: the target location as {latitude, longitude}, or null
// $since, $until: inclusive bounds on created_at; null for no bound
CALL db.index.fulltext.queryNodes('post_text', $query) YIELD node AS post, score
WHERE post:Graphsec
  AND ($since IS NULL OR post.created_at >= $since)
  AND ($until IS NULL OR post.created_at <= $until)
  AND CASE post.kind WHEN 'repost'
        THEN NOT EXISTS { (post)-[:FORWARDS]->({text: post.text}) } ELSE true END
WITH post, score LIMIT $max_matches
WITH collect({
  post: post,
  score: score,
  forwards: CASE WHEN post.reposts > coalesce(post.descendants, 0)
              THEN post.reposts ELSE coalesce(post.descendants, 0) END,
  offset_seconds: abs(post.created_at.epochSeconds - coalesce($at, datetime()).epochSeconds),
  distance_km: point.distance(post.position, point($near)) / 1000
}) AS hits
CALL (hits) {
  UNWIND hits AS hit
  WITH hit.post.text AS text, head(collect(hit)) AS hit
  RETURN hit ORDER BY hit.score DESC LIMIT $count_per_criterion
  UNION
  UNWIND hits AS hit
  WITH hit WHERE hit.forwards > 0
  RETURN hit ORDER BY hit.forwards DESC LIMIT $count_per_criterion
  UNION
  UNWIND hits AS hit
  RETURN hit ORDER BY hit.offset_seconds LIMIT $count_per_criterion
  UNION
  UNWIND hits AS hit
  WITH hit WHERE hit.distance_km IS NOT NULL
  RETURN hit ORDER BY hit.distance_km LIMIT $count_per_criterion
}
WITH collect(hit) AS hits
RETURN [hit IN hits | hit.post.network] AS network,
       [hit IN hits | hit.post.id] AS id,
       [hit IN hits | hit.post.author] AS author,
       [hit IN hits | hit.post.text] AS text,
       [hit IN hits | hit.post.url] AS url,
       [hit IN hits | hit.post.created_at.epochMillis] AS created_at,
       [hit IN hits | hit.score] AS bm25,
       [hit IN hits | hit.forwards] AS forwards,
       [post IN [hit IN hits | hit.post] | head([(post)<-[:POSTED]-(user) | user.followers])]
         AS followers,
       [hit IN hits | hit.distance_km] AS distance_km
