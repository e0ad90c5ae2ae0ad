// Return the end of the latest run, and the node and relationship counts from the count store.
OPTIONAL MATCH (r:Run:Graphsec)
WITH max(r.finished_at.epochMillis) AS last_finished_at
CALL () { MATCH (n) RETURN count(n) AS node_count }
CALL () { MATCH ()-[edge]->() RETURN count(edge) AS relationship_count }
RETURN last_finished_at, node_count, relationship_count
