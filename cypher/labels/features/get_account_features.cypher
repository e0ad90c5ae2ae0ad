// Return the profiles and posting statistics of accounts. No timestamp is returned.
// $nodes: the accounts' node ids
// $keys: the properties to return in `numeric_values`
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
CALL (user) {
  MATCH (user)-[:POSTED]->(post)
  WITH post, post.created_at AS time
  WITH toFloat(count(post)) AS posts,
       avg(CASE post.kind WHEN 'repost' THEN 1 ELSE 0 END) AS reposts,
       avg(CASE post.kind WHEN 'reply' THEN 1 ELSE 0 END) AS replies,
       avg(COUNT { (post)-[:LINKS_TO]->() }) AS links,
       avg(COUNT { (post)-[:TAGGED]->() }) AS hashtags,
       toFloat(count(post.text)) AS texts,
       count(DISTINCT post.text) AS distinct_texts,
       avg(size(post.text)) AS length,
       avg(COUNT { (post)<-[:FORWARDS]-() }) AS forwards,
       toFloat(count(time)) AS dated_posts,
       count(DISTINCT time.epochSeconds / 60) AS minutes,
       count(DISTINCT time.epochSeconds / 86400) AS days,
       toFloat(count(DISTINCT time.hour)) AS hours
  RETURN [posts, reposts, replies, links, hashtags, distinct_texts / nullIf(texts, 0), length,
          forwards, dated_posts / nullIf(minutes, 0), dated_posts / nullIf(days, 0),
          hours] AS behaviour
}
WITH collect(user) AS users, collect(behaviour) AS behaviour
RETURN [user IN users | [key IN $keys |
         CASE user[key] WHEN true THEN 1.0 WHEN false THEN 0.0 ELSE toFloatOrNull(user[key]) END
       ]] AS numeric_values,
       [user IN users | user.handle] AS handle,
       [user IN users | user.name] AS name,
       [user IN users | user.bio] AS bio,
       [user IN users | user.location] AS location,
       [user IN users | user.website] AS website,
       behaviour
