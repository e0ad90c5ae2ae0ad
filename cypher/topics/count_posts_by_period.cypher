// Count the posts of each topic in each UTC period.
// $unit: hour, day, week, month or year
MATCH (topic:Topic:Graphsec)
WHERE topic.run IS NULL OR EXISTS { (:Run {uid: topic.run, status: 'finished'}) }
MATCH (topic)<-[:ABOUT]-(post:Post:Graphsec) WHERE post.created_at IS NOT NULL
WITH topic, datetime.truncate($unit, post.created_at) AS period, count(*) AS posts
WITH collect({topic: topic, period: period, posts: posts}) AS rows
RETURN [row IN rows | row.period.epochMillis] AS period,
       [row IN rows | row.topic.method] AS method,
       [row IN rows | row.topic.number] AS topic,
       [row IN rows | row.topic.name] AS name,
       [row IN rows | row.topic.security] AS security,
       [row IN rows | row.posts] AS posts
