// Return whether the database has no nodes other than graphsec's lock and version nodes.
RETURN NOT EXISTS { MATCH (n) WHERE NOT n:GraphsecState } AS is_empty
