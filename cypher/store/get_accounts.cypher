// Return accounts with their degrees and analysis results, in the order of $uids.
// $uids: the accounts' uids
// $flags: the node labels to report in `flags`
UNWIND range(0, size($uids) - 1) AS i
MATCH (u:User:Graphsec {uid: $uids[i]})
RETURN u.uid AS uid, u.network AS network, u.id AS id, u.handle AS handle, u.name AS name,
       u.bio AS bio, u.location AS location, u.url AS url, u.created_at.epochMillis AS created_at,
       COUNT { (u)-[:POSTED]->() } AS post_count,
       COUNT { (u)<-[:FOLLOWS]-() } AS follower_count,
       COUNT { (u)-[:FOLLOWS]->() } AS following_count,
       [label IN labels(u) WHERE label IN $flags] AS flags,
       u.unusual_reason AS unusual_reason,
       head([(u)-[:IN_CLUSTER]->(c) | c.description]) AS cluster_description,
       [(u)-[s:SAME_AS WHERE s.status <> 'rejected']-(other)
         | {uid: other.uid, status: s.status}] AS links
ORDER BY i
