// Which sites are linked to most?
// Many posts from few accounts is a sign of spam.
// Section: Campaigns
// $limit (count, default 25): the maximum number of sites
MATCH (link:Link:Graphsec)<-[:LINKS_TO]-(p)
OPTIONAL MATCH (u)-[:POSTED]->(p)
RETURN link.domain AS domain, count(DISTINCT p) AS posts, count(DISTINCT u) AS accounts,
       count(DISTINCT p.network) AS networks, count(DISTINCT link) AS links
ORDER BY posts DESC, domain
LIMIT $limit
