// Remove the model versions from posts, so that `annotate` scores them again.
// $nodes: node ids
// $properties: the names of the properties that store a model version
UNWIND $nodes AS node
MATCH (p) WHERE id(p) = node
FOREACH (property IN $properties | REMOVE p[property])
