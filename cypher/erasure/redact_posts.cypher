// Reduce posts to placeholders that keep their trees connected, and remove their content from the
// reposts that copy it.
// $uids: the posts' uids
// $node_labels: the node labels that tasks assign
UNWIND $uids AS uid
MATCH (p:Post:Graphsec {uid: uid})
CALL (p) {
  MATCH (p)-[:FORWARDS*0..]->(root:Root)
  WITH DISTINCT root
  SET root:Unmeasured
}
CALL (p) {
  MATCH (p)<-[:FORWARDS*]-(copy:Graphsec {kind: 'repost'}) WHERE copy.text = p.text
  WITH DISTINCT copy
  REMOVE copy.text, copy.media, copy.media_titles
  WITH copy
  MATCH (copy)-[r:LINKS_TO|TAGGED]->()
  DELETE r
}
CALL (p) {
  MATCH (p)-[r:LINKS_TO|TAGGED|ABOUT|QUOTES|POSTED]-(other)
  WHERE NOT (type(r) = 'QUOTES' AND endNode(r) = p)
  DELETE r
}
SET p = p {.uid, .network, .id, .parent, .basis, .kind, forgotten: true}, p:Missing
REMOVE p:$($node_labels)
