// List runs, the latest first. `files` is truncated, since a corpus can have 100,000 files.
// $command: the command whose runs to list, or null for all
// $limit: the maximum number of rows
MATCH (r:Run:Graphsec) WHERE $command IS NULL OR r.command = $command
WITH r ORDER BY r.started_at DESC LIMIT $limit
RETURN r.command AS command, r.status AS status, r.started_at.epochMillis AS started_at,
       r.finished_at.epochMillis AS finished_at, r.files[..3] AS files,
       size(r.files) AS file_count, r.parameters AS parameters, r.counts AS counts
