// Delete an account's check-ins.
// $uid: the account's uid
// $batch_size: the maximum number to delete
MATCH (:User:Graphsec {uid: $uid})-[:CHECKED_IN]->(c:Checkin:Graphsec)
WITH c LIMIT $batch_size
DETACH DELETE c
RETURN count(*) AS row_count
