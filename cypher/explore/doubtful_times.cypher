// Which posts have a time that cannot be trusted?
// Those flagged as backdated or postdated, and those older than their parent.
// Section: Trees
// $limit (count, default 25): the maximum number of posts
MATCH (p:Post:Graphsec)
OPTIONAL MATCH (p)-[f:FORWARDS]->(parent)
WITH p, f, parent WHERE p.flag IS NOT NULL OR f.older_than_parent
RETURN p.uid AS post, coalesce(p.flag, 'older than its parent') AS doubt,
       p.created_at AS created_at, parent.created_at AS parent_created_at, p.text AS text
ORDER BY post
LIMIT $limit
