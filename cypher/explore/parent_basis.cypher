// How are the parents known?
// Recorded by the network, read from the text, or inferred; and how many edges are doubtful.
// Section: Trees
MATCH (p:Post:Graphsec)-[f:FORWARDS]->(parent)
RETURN p.network AS network, f.kind AS kind, f.basis AS basis, count(*) AS edges,
       count(CASE WHEN parent:Missing THEN 1 END) AS to_missing,
       count(f.older_than_parent) AS older_than_parent
ORDER BY network, kind, basis
