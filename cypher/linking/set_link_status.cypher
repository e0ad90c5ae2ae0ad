// Store a verdict on a pair, and the previous status in `before_verdict` for undo_verdict.
// $source_uid, $target_uid: the accounts' uids, in ascending order
// $status: 'accepted' or 'rejected'
MATCH (a:User:Graphsec {uid: $source_uid}), (b:User:Graphsec {uid: $target_uid})
OPTIONAL MATCH (a)-[candidate:MAYBE_SAME_AS]->(b)
MERGE (a)-[link:SAME_AS]->(b)
ON CREATE SET link = coalesce(properties(candidate), {})
SET link.before_verdict = coalesce(link.before_verdict, link.status, 'candidate')
SET link.status = $status,
    link.observed_at = datetime.truncate('millisecond', datetime({timezone: 'Z'})),
    link.location_check = coalesce(link.location_check, 'unknown')
