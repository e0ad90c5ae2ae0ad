// List the topics by descending post count. An LDA topic is listed only if its run has finished.
MATCH (t:Topic:Graphsec)
WHERE t.run IS NULL OR EXISTS { (:Run {uid: t.run, status: 'finished'}) }
RETURN t.uid AS uid, t.name AS name, t.method AS method, t.security AS security,
       COUNT { (t)<-[:ABOUT]-() } AS posts, coalesce(t.words, [t.name]) AS words
ORDER BY posts DESC, uid
