// Replace all LDA topics.
// $topics: maps with the keys topic (the number), name, words, security and security_share
// $run: the uid of the run that fitted them; readers ignore the topics until it has finished
CALL () {
  MATCH (previous:Topic:Graphsec {method: 'lda'})
  DETACH DELETE previous
}
UNWIND $topics AS row
CREATE (:Topic:Graphsec {
  uid: 'lda:' + row.topic, method: 'lda', run: $run, number: row.topic, name: row.name,
  words: row.words, security: row.security, security_share: row.security_share
})
