// Return the graph's counts, and the commands whose latest run has not finished.
// Counts come from Neo4j's count store, which cannot combine labels. Only a database that also has
// other programs' nodes is scanned, to subtract those.
CALL () {
  MATCH (r:Run:Graphsec)
  WITH r ORDER BY r.started_at
  WITH r.command AS command, last(collect(r.status)) AS status
  WHERE status <> 'finished'
  RETURN collect(command) AS unfinished
}
WITH unfinished, COUNT { () } > COUNT { (:Graphsec) } AS is_shared
CALL (is_shared) {
  UNWIND CASE WHEN is_shared THEN [1] ELSE [] END AS once
  CALL () { MATCH (n:(User|Post|Missing|Root|Checkin)&!Graphsec) RETURN n }
  RETURN count(CASE WHEN n:User THEN 1 END) AS other_users,
         count(CASE WHEN n:Post THEN 1 END) AS other_posts,
         count(CASE WHEN n:Missing THEN 1 END) AS other_missing,
         count(CASE WHEN n:Root THEN 1 END) AS other_roots,
         count(CASE WHEN n:Checkin THEN 1 END) AS other_checkins
}
WITH *, COUNT { (:Missing) } - other_missing AS missing_posts
RETURN COUNT { (:User) } - other_users AS users,
       COUNT { (:Post) } - other_posts - missing_posts AS posts,
       missing_posts,
       COUNT { (:Root) } - other_roots AS trees,
       COUNT { (:Graphsec)-[:FOLLOWS]->() } AS follows,
       COUNT { (:Checkin) } - other_checkins AS checkins,
       COUNT { (:Graphsec)-[:VISITED]->() } AS visits,
       COUNT { (:Graphsec)-[:SAME_AS]->() } AS account_links,
       unfinished
