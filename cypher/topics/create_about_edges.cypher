// Create an ABOUT edge from each post in a batch to one LDA topic.
// $topic: the topic's number
// $node, $score: for each post, its node id and the topic's proportion in its mixture
MATCH (topic:Topic:Graphsec {uid: 'lda:' + $topic})
UNWIND range(0, size($node) - 1) AS i
MATCH (post) WHERE id(post) = $node[i]
CREATE (post)-[:ABOUT {score: $score[i]}]->(topic)
