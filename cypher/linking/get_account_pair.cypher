// Return two accounts' profiles, and each account's links and candidates in the other's network.
// Links are ordered before candidates.
// $uid_a, $uid_b: the accounts' uids
MATCH (a:User:Graphsec {uid: $uid_a}), (b:User:Graphsec {uid: $uid_b})
RETURN [user IN [a, b] | user {.uid, .network, .handle, .name, .bio, .location, .url, .website}]
         AS profiles,
       COLLECT {
         UNWIND [[a, b], [b, a]] AS pair
         WITH pair[0] AS account, pair[1] AS counterpart
         MATCH (account)-[link:SAME_AS|MAYBE_SAME_AS]-(other:Graphsec)
         WHERE other.network = counterpart.network
         RETURN link {
           .score, .method, .similarity, .evidence, .weights, .before_verdict,
           status: coalesce(link.status, 'candidate'),
           account: account.uid, other: other.uid, handle: other.handle
         } AS entry
         ORDER BY entry.status = 'candidate', entry.score DESC, entry.other
       } AS matches
