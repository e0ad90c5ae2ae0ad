// List the latest finished `train` run and `annotate` run of one model.
// $model: the model's name and version, as `counts` records them
MATCH (r:Run:Graphsec {status: 'finished'})
WHERE r.command IN ['train', 'annotate'] AND r.counts CONTAINS $model
WITH r ORDER BY r.finished_at
WITH r.command AS command, last(collect(r)) AS run
RETURN command, run.finished_at.epochMillis AS finished_at, run.counts AS counts
