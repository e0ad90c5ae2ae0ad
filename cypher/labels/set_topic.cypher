// Replace each post's ABOUT relationship to a trained topic.
// $node, $score: one entry per post
// $name: the new topic, or null to only delete the relationship
OPTIONAL CALL () {
  WITH $name AS name WHERE name IS NOT NULL
  MERGE (topic:Topic:Graphsec {uid: 'label:' + name})
  ON CREATE SET topic.name = name, topic.method = 'trained'
  RETURN topic
}
UNWIND range(0, size($node) - 1) AS i
MATCH (p) WHERE id(p) = $node[i]
CALL (p) {
  MATCH (p)-[old:ABOUT]->(:Topic {method: 'trained'})
  DELETE old
}
WITH p, i, topic WHERE topic IS NOT NULL
CREATE (p)-[:ABOUT {score: $score[i]}]->(topic)
