// Return the node ids of the users and posts from which a selection starts.
// $post_uids: each selects the post's entire tree
// $account_uids: each selects the account, its linked and coordinated accounts, and their posts
// $element_ids: each selects only that node, if it is a user or a post
CALL () {
  MATCH (post:Post:Graphsec) WHERE post.uid IN $post_uids
  MATCH (post)-[:FORWARDS*0..]->(root:Root)
  WITH DISTINCT root
  MATCH (root)<-[:FORWARDS*0..]-(node)
  RETURN DISTINCT node
  UNION
  MATCH (user:User:Graphsec) WHERE user.uid IN $account_uids
  MATCH (user)-[edges:SAME_AS|COORDINATES_WITH*0..1]-(account:User:Graphsec)
  WHERE none(edge IN edges WHERE coalesce(edge.status, '') = 'rejected')
  MATCH (account)-[:POSTED*0..1]->(node)
  RETURN node
  UNION
  UNWIND $element_ids AS element_id
  MATCH (node:Graphsec) WHERE elementId(node) = element_id
  RETURN node
}
RETURN collect(CASE WHEN node:Post THEN id(node) END) AS posts,
       collect(CASE WHEN node:User THEN id(node) END) AS users
