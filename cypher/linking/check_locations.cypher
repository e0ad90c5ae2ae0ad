// Compare the simultaneous positions of each pair's accounts. Positions are grouped into time
// buckets, so the cost is linear in their number. A bucket counts once, by its minimum distance.
// $a, $b: node ids, one of each per pair
// $tolerance_ms: the maximum time difference of two simultaneous positions
// $offset_ms: the amount by which the clock of the $b accounts is ahead
// $near_km: the maximum distance that counts in `meetings`
// $far_km: the distance above which a comparison counts in `conflicts`
// $peak_times_ms: times of day in UTC; unless empty, only positions near them are compared
// $max_comparisons: the number of [km, time of a, time of b] lists to return per pair
UNWIND range(0, size($a) - 1) AS i
CALL (i) {
  UNWIND [true, false] AS is_a
  MATCH (account)-[:CHECKED_IN|POSTED]->(event)
  WHERE id(account) = CASE WHEN is_a THEN $a[i] ELSE $b[i] END AND event.position IS NOT NULL
  WITH is_a, event.position AS position,
       coalesce(event.at, event.created_at).epochMillis AS recorded_time
  WITH is_a, position, recorded_time,
       recorded_time - CASE WHEN is_a THEN 0 ELSE $offset_ms END AS corrected_time
  // With $peak_times_ms, a time is rounded to a peak within $tolerance_ms, or else becomes null.
  WITH is_a, position, recorded_time, CASE WHEN $peak_times_ms = [] THEN corrected_time ELSE [
    peak_time IN [
      peak IN $peak_times_ms | peak + toInteger(round((corrected_time - peak) / 864e5)) * 86400000
    ]
    WHERE abs(peak_time - corrected_time) <= $tolerance_ms
  ][0] END AS time
  WHERE time IS NOT NULL
  UNWIND CASE WHEN is_a THEN [0] ELSE [-1, 0, 1] END AS shift
  WITH time / $tolerance_ms + shift AS bucket,
       collect(CASE WHEN is_a THEN [time, recorded_time, position] END) AS events_a,
       collect(CASE WHEN NOT is_a THEN [time, recorded_time, position] END) AS events_b
  // A GPS trace has hundreds of redundant positions per bucket, so the lists are truncated.
  UNWIND events_a[..30] AS event_a
  UNWIND events_b[..90] AS event_b
  WITH bucket, event_a, event_b WHERE abs(event_a[0] - event_b[0]) <= $tolerance_ms
  // point.distance assumes a radius of 6,378.14 km; rescale to the mean radius of 6,371 km.
  WITH bucket,
       min([point.distance(event_a[2], event_b[2]) * 6.371 / 6378.14, event_a[1], event_b[1]])
         AS closest
  RETURN count(CASE WHEN closest[0] <= $near_km THEN 1 END) AS meetings,
         count(CASE WHEN closest[0] > $far_km THEN 1 END) AS conflicts,
         collect(closest)[..$max_comparisons] AS comparisons
}
RETURN collect($a[i]) AS a, collect($b[i]) AS b,
       collect(CASE
         WHEN conflicts > meetings THEN 'contradicted'
         WHEN meetings > 0 THEN 'confirmed'
         ELSE 'unknown'
       END) AS location_check,
       collect(meetings) AS meetings, collect(conflicts) AS conflicts,
       collect(comparisons) AS comparisons
