// Record how a run ended.
// $uid: the run's uid
// $status: finished or failed
// $counts: its counts, as JSON
MATCH (r:Run:Graphsec {uid: $uid})
SET r.status = $status, r.counts = $counts, r.finished_at = datetime()
