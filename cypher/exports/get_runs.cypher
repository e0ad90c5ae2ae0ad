// Return every load and analysis, oldest first.
MATCH (run:Run:Graphsec)
RETURN run.command AS command, run.status AS status, run.version AS version, run.seed AS seed,
       toString(datetime.truncate('second', run.started_at)) AS started_at,
       run.parameters AS parameters, run.counts AS counts,
       run.files AS files, run.file_hashes AS hashes
ORDER BY run.started_at
