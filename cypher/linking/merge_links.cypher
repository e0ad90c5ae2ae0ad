// Store each link, unless the pair's stored link has equal or higher precedence. Precedence
// compares, in order: status <> 'proposed', observed_at, the index in $statuses, score and method.
// $source_uid, $target_uid: the accounts' uids, in ascending order
// $status, $score, $method, $observed_at: one value per link; times in epoch milliseconds
// $statuses: every status, in ascending precedence
UNWIND range(0, size($source_uid) - 1) AS i
MATCH (a:User:Graphsec {uid: $source_uid[i]}), (b:User:Graphsec {uid: $target_uid[i]})
MERGE (a)-[link:SAME_AS]->(b)
WITH i, link, [
  version IN [
    {status: link.status, at: link.observed_at.epochMillis, score: link.score, method: link.method},
    {status: $status[i], at: $observed_at[i], score: $score[i], method: $method[i]}
  ] | [
    version.status <> 'proposed',
    coalesce(version.at, -Infinity),
    [rank IN range(0, size($statuses) - 1) WHERE $statuses[rank] = version.status],
    coalesce(version.score, -Infinity),
    coalesce(version.method, '')
  ]
] AS precedence
WHERE link.status IS NULL OR precedence[1] > precedence[0]
SET link.status = $status[i], link.score = $score[i], link.method = $method[i],
    link.observed_at =
      CASE WHEN $observed_at[i] IS NOT NULL THEN datetime.fromepochmillis($observed_at[i]) END,
    link.location_check = coalesce(link.location_check, 'unknown')
REMOVE link.before_verdict
RETURN count(link) AS changed_count
