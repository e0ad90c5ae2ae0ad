// Return the distinct texts of the top full-text matches.
// $query: a Lucene query
// $limit: the maximum number of texts
// $since, $until: inclusive bounds on created_at; null for no bound
CALL db.index.fulltext.queryNodes('post_text', $query) YIELD node AS post
WHERE post:Graphsec
  AND ($since IS NULL OR post.created_at >= $since)
  AND ($until IS NULL OR post.created_at <= $until)
WITH DISTINCT post.text AS text LIMIT $limit
RETURN collect(text) AS text
