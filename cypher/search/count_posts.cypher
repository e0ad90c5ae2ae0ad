// Return the number of posts from the count store, without a scan.
RETURN COUNT { (:Post) } AS posts
