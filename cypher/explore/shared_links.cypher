// Who shares the same links as one account?
// On any network. Each comes with a few of its posts that do.
// Section: Campaigns
// $account (account, default null): the account; the one that posts the most links if null
// $limit (count, default 15): the maximum number of accounts
WITH $account AS requested_uid
CALL (requested_uid) {
  MATCH (u:User:Graphsec {uid: requested_uid}) RETURN u
  UNION
  WITH * WHERE requested_uid IS NULL
  MATCH (u:User:Graphsec)-[:POSTED]->()-[:LINKS_TO]->()
  WITH u, count(*) AS links
  RETURN u ORDER BY links DESC, u.uid LIMIT 1
}
MATCH account_path = (u)-[:POSTED]->()-[:LINKS_TO]->(link)
WITH u, link, head(collect(account_path)) AS account_path
MATCH other_path = (link)<-[:LINKS_TO]-(p)<-[:POSTED]-(other)
WHERE other <> u
WITH u, other, link, p, account_path, other_path ORDER BY p.uid
RETURN u.uid AS account, other.uid AS other, other.handle AS handle, count(DISTINCT link) AS links,
       collect(DISTINCT p.uid)[..3] AS evidence,
       collect([account_path, other_path])[..3] AS drawn
ORDER BY links DESC, other
LIMIT $limit
