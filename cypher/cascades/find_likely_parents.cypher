// For each repost whose recorded parent is the original post: the latest earlier repost of that
// original by an account that its author follows. The order is strict, so no cycle can arise.
// $nodes: the roots' node ids
UNWIND $nodes AS node
MATCH (root) WHERE id(root) = node
MATCH (root)<-[:FORWARDS*0..]-(original)
WHERE original.descendants > 1 AND coalesce(original.kind, '') <> 'repost'
WITH DISTINCT root, original
CALL (original) {
  MATCH (original)<-[edge:FORWARDS]-(repost)<-[:POSTED]-(author)
  WHERE edge.kind = 'repost' AND edge.older_than_parent IS NULL AND repost.flag IS NULL
  // A hash join: group each repost by its author, and by every account that the author follows.
  // A single pattern would read every post of every followed account.
  UNWIND [{account: author, repost: repost}]
         + [(author)-[:FOLLOWS]->(followee) WHERE edge.basis = 'recorded'
            | {account: followee, follower_repost: repost}] AS entry
  WITH entry.account AS account, collect(entry.repost) AS reposts,
       collect(entry.follower_repost) AS follower_reposts
  UNWIND reposts AS candidate
  UNWIND follower_reposts AS post
  WITH post, candidate WHERE candidate.created_at < post.created_at
  WITH post, candidate ORDER BY candidate.created_at DESC, candidate.uid
  RETURN post, collect(candidate)[0] AS parent
}
RETURN collect(id(root)) AS root, collect(id(post)) AS post, collect(id(parent)) AS parent
