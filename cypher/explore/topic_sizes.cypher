// What are the posts about?
// The topics from `graphsec topics` or from a trained model, each with its most typical post.
// Section: Labels
// $limit (count, default 25): the maximum number of topics
MATCH (t:Topic:Graphsec)
WITH t, COUNT { (t)<-[:ABOUT]-() } AS posts
RETURN t.name AS topic, t.method AS method, posts, COLLECT {
  MATCH (t)<-[about:ABOUT]-(p WHERE p.text IS NOT NULL)
  RETURN p.text ORDER BY coalesce(about.score, 0) DESC, p.uid LIMIT 1
}[0] AS example
ORDER BY posts DESC, topic
LIMIT $limit
