// Restore a link's status from `before_verdict`, or delete the link if it had no previous status.
// Return no row if the pair has no verdict and is not a seed.
// $source_uid, $target_uid: the accounts' uids, in ascending order
MATCH (:User:Graphsec {uid: $source_uid})-[link:SAME_AS]->(:User:Graphsec {uid: $target_uid})
WHERE link.status <> 'proposed'
WITH link, coalesce(link.before_verdict, 'candidate') AS previous_status
SET link.status = previous_status
REMOVE link.before_verdict, link.observed_at
FOREACH (_ IN CASE previous_status WHEN 'candidate' THEN [1] ELSE [] END | DELETE link)
RETURN previous_status
