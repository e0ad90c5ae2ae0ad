// Which hashtags are used most?
// With the earliest use of each, ignoring flagged timestamps.
// Section: Campaigns
// $limit (count, default 25): the maximum number of hashtags
MATCH (tag:Hashtag:Graphsec)<-[:TAGGED]-(p)
OPTIONAL MATCH (u)-[:POSTED]->(p)
RETURN tag.name AS hashtag, count(*) AS posts, count(DISTINCT u) AS accounts,
       min(CASE WHEN p.flag IS NULL THEN p.created_at END) AS first_seen
ORDER BY posts DESC, hashtag
LIMIT $limit
