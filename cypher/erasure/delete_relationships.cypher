// Delete an account's relationships, in batches: a hub's may not fit in one transaction.
// $uid: the account's uid
// $batch_size: the maximum number to delete
MATCH (:User:Graphsec {uid: $uid})-[r]-()
WITH DISTINCT r LIMIT $batch_size
DELETE r
RETURN count(*) AS row_count
