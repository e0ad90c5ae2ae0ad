// The best matches of a full-text query. `text` is null for a node that graphsec did not create.
// $query: a query in Lucene syntax
// $limit: the maximum number of posts
CALL db.index.fulltext.queryNodes('post_text', $query, {limit: $limit}) YIELD node AS post
WITH collect(post) AS posts
RETURN [post IN posts | id(post)] AS node,
       [post IN posts | CASE WHEN post:Graphsec THEN post.text END] AS text
