// Return one row if the full-text index is online.
SHOW FULLTEXT INDEXES YIELD name, state
WHERE name = 'post_text' AND state = 'ONLINE'
