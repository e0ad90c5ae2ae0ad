// Who says they were there?
// Posts labelled as a witness's, without reposts. People's verdicts come first, then the best scores.
// Section: Labels
// $event (text, default null): only this event
// $since (time, default null): the earliest time
// $limit (count, default 25): the maximum number of posts
WITH $event AS event, $since AS since
MATCH (p:Witness:Graphsec)
WHERE coalesce(p.kind, '') <> 'repost'
  AND (event IS NULL OR p.event = event)
  AND (since IS NULL OR p.created_at >= datetime(since))
OPTIONAL MATCH (author)-[posted:POSTED]->(p)
RETURN p.uid AS post, p.witness_verdict IS NOT NULL AS by_person, p.witness_score AS score,
       p.created_at AS created_at, p.position IS NOT NULL AS geotagged,
       author.location AS profile_place, p.text AS text, p.url AS url, [p, author, posted] AS drawn
ORDER BY by_person DESC, coalesce(score, 0) DESC, post
LIMIT $limit
