// Record the graph's format version.
// $version: the number of migrations that have run
MERGE (s:GraphsecState:Graphsec {uid: 'schema'})
SET s.version = $version
