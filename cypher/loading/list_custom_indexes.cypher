// Return the indexes, including those of constraints, that the user has created.
SHOW INDEXES YIELD name, type
WHERE type <> 'LOOKUP' AND NOT name STARTS WITH 'graphsec_'
