// Delete an account's node.
// $uid: the account's uid
MATCH (u:User:Graphsec {uid: $uid})
DETACH DELETE u
