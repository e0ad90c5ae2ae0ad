// Return the graph's format version, which is 0 until graphsec first writes to it.
OPTIONAL MATCH (s:GraphsecState {uid: 'schema'})
RETURN coalesce(s.version, 0) AS version
