// Who links to one site?
// Its subdomains count too. Each account comes with its first few posts that do.
// Section: Campaigns
// $domain (text, default null): such as example.org; the site of the most shared link if null
// $limit (count, default 25): the maximum number of accounts
WITH coalesce($domain, COLLECT {
  MATCH (link:Link:Graphsec)
  RETURN link.domain ORDER BY COUNT { (link)<-[:LINKS_TO]-() } DESC, link.uid LIMIT 1
}[0]) AS raw_domain
WITH substring(replace('.' + toLower(raw_domain), '.www.', '.'), 1) AS domain
MATCH (link:Link:Graphsec)
WHERE link.domain = domain OR link.domain ENDS WITH '.' + domain
MATCH path = (u:User)-[:POSTED]->(p)-[:LINKS_TO]->(link)
WITH domain, u, p, path ORDER BY p.created_at, p.uid
RETURN domain, u.uid AS account, u.handle AS handle, count(DISTINCT p) AS posts,
       min(p.created_at) AS first, collect(DISTINCT p.uid)[..3] AS evidence,
       collect(path)[..3] AS drawn
ORDER BY posts DESC, account
LIMIT $limit
