// Which accounts are suspect or unusual, and why?
// `graphsec annotate suspect` and `graphsec behaviour` flag them.
// Section: Labels
// $limit (count, default 25): the maximum number of accounts
MATCH (u:Suspect|Unusual)
WHERE u:Graphsec
RETURN u.uid AS account, u.handle AS handle, u:Suspect AS suspect, u.suspect_score AS score,
       u.unusual_reason AS unusual_because
ORDER BY suspect DESC, coalesce(score, 0) DESC, account
LIMIT $limit
