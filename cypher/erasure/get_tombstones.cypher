// Return the hashes of all erased data.
MATCH (t:Forgotten:Graphsec)
RETURN collect(t.uid) AS tombstones
