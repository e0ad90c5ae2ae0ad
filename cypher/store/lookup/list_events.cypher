// Return the distinct events of all posts.
MATCH (p:Post:Graphsec) WHERE p.event IS NOT NULL
RETURN DISTINCT p.event AS event
