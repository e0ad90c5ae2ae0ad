// Record the start of a load or an analysis.
// $uid: the run's uid
// $properties: its command, parameters, seed, files, hashes and graphsec's version
CREATE (r:Run:Graphsec {uid: $uid, status: 'running', started_at: datetime()})
SET r += $properties
