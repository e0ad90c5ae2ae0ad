// Return the URLs and hashtags in the accounts' posts, once per occurrence.
// $nodes: the accounts' node ids
UNWIND $nodes AS node
MATCH (account)-[:POSTED]->()-[edge:LINKS_TO|TAGGED]->(item) WHERE id(account) = node
RETURN collect(node) AS account,
       collect(CASE type(edge) WHEN 'TAGGED' THEN 'hashtag' ELSE 'link' END) AS kind,
       collect(item.uid) AS item
