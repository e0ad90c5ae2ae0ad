// Wait until the full-text index is online, with a timeout of one day.
CALL db.awaitIndex('post_text', 86400)
