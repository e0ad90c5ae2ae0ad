// What was loaded and run, and from which files?
// The latest come first. A result counts only once its run has finished.
// Section: Overview
// $limit (count, default 25): the maximum number of runs
MATCH (r:Run:Graphsec)
RETURN r.started_at AS started_at, r.command AS command, r.status AS status, r.seed AS seed,
       r.counts AS counts, r.parameters AS parameters, r.files AS files, r.file_hashes AS sha256
ORDER BY started_at DESC
LIMIT $limit
