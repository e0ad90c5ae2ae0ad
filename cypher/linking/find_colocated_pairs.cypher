// Return the pairs of accounts with nearby positions in the same or adjacent time buckets.
// Positions are grouped by time bucket and latitude band, and compared only within a group.
// $a, $b: node ids of the two networks' accounts
// $tolerance_ms: the width of a time bucket
// $offset_ms: the amount by which the clock of the $b accounts is ahead
// $near_km: the maximum distance
// $max_group_pairs: a group with more pairs of positions is not discriminative, and is skipped
UNWIND [true, false] AS is_a
UNWIND CASE WHEN is_a THEN $a ELSE $b END AS node
MATCH (account)-[:CHECKED_IN|POSTED]->(event)
WHERE id(account) = node AND event.position IS NOT NULL
WITH is_a, node, event.position AS position,
     coalesce(event.at, event.created_at).epochMillis
       - CASE WHEN is_a THEN 0 ELSE $offset_ms END AS time
WHERE time IS NOT NULL
// Positions of $a are copied to the adjacent buckets, and those of $b to the adjacent bands.
UNWIND [-1, 0, 1] AS shift
WITH time / $tolerance_ms + CASE WHEN is_a THEN shift ELSE 0 END AS bucket,
     floor(position.latitude * 111 / $near_km) + CASE WHEN is_a THEN 0 ELSE shift END AS band,
     collect(CASE WHEN is_a THEN [node, position] END) AS events_a,
     collect(CASE WHEN NOT is_a THEN [node, position] END) AS events_b
WHERE 0 < size(events_a) * size(events_b) <= $max_group_pairs
UNWIND events_a AS event_a
UNWIND events_b AS event_b
// 1002 converts kilometres to metres, and allows for the larger radius of point.distance.
WITH event_a, event_b WHERE point.distance(event_a[1], event_b[1]) <= 1002 * $near_km
WITH DISTINCT event_a[0] AS a, event_b[0] AS b
RETURN collect(a) AS a, collect(b) AS b
