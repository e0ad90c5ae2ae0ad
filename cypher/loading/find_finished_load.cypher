// Return the counts of a finished load of the same files and options, if there is one.
// $fingerprint: the hash of the files and options
MATCH (r:Run:Graphsec {command: 'load', status: 'finished', fingerprint: $fingerprint})
RETURN r.counts AS counts
LIMIT 1
