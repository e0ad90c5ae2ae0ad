// The posts that link to any of some URLs.
// $urls: normalised URLs
MATCH (link:Link:Graphsec)<-[:LINKS_TO]-(post)
WHERE link.uid IN $urls
RETURN collect(DISTINCT id(post)) AS node
