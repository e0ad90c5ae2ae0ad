// Return the node id of every alias.
MATCH (alias:Alias:Graphsec)
RETURN collect(id(alias)) AS node
