// Return the text of posts, and the node ids of their authors, parents, links and hashtags.
// $nodes: the posts' node ids
UNWIND $nodes AS node
MATCH (post) WHERE id(post) = node
RETURN collect(node) AS node,
       collect(coalesce(post.text, '')) AS text,
       collect([(post)<-[:POSTED]-(user) | id(user)]) AS author,
       collect([(post)-[:FORWARDS]->(parent) | id(parent)]) AS parent,
       collect([(post)-[:LINKS_TO]->(link) | id(link)]) AS links,
       collect([(post)-[:TAGGED]->(hashtag) | id(hashtag)]) AS hashtags
