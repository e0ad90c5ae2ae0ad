// Store the hashes of erased data.
// $tombstones: the hashes
UNWIND $tombstones AS tombstone
MERGE (:Forgotten:Graphsec {uid: tombstone})
