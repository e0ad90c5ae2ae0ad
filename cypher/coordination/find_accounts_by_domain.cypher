// The accounts that linked to a domain, or to one of its subdomains.
// $domain: the domain in lower case
MATCH (link:Link:Graphsec)
WHERE link.domain = $domain OR link.domain ENDS WITH '.' + $domain
MATCH (link)<-[:LINKS_TO]-()<-[:POSTED]-(author)
RETURN collect(DISTINCT id(author)) AS node
