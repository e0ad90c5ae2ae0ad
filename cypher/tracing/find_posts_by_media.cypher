// The posts that contain any of some images or videos. `media` has no index, so this is a scan.
// $urls: the URLs of the media
MATCH (post:Post:Graphsec)
WHERE any(url IN post.media WHERE url IN $urls)
RETURN collect(id(post)) AS node
