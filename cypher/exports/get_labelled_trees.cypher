// Return the node ids of all posts in the trees whose root has a label.
// $property: the root's property that stores the label
// $label: the value of that property
// $node_label: a node label that also selects a root, or null
MATCH (root:Root:Graphsec) WHERE root[$property] = $label OR $node_label IN labels(root)
MATCH (root)<-[:FORWARDS*0..]-(post:Post)
RETURN collect(DISTINCT id(post)) AS node
