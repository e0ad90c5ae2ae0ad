// Which absent posts are most worth collecting?
// The data refer to them but do not contain them. A later load fills them in.
// Section: Trees
// $limit (count, default 25): the maximum number of posts
MATCH (p:Missing:Graphsec)
RETURN p.network AS network, p.id AS id, COUNT { (p)<-[:FORWARDS]-() } AS children,
       coalesce(p.descendants, 0) AS below
ORDER BY below DESC, network, id
LIMIT $limit
