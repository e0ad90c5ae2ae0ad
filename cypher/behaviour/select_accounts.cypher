// The accounts that have enough data to be analysed, and the total number of accounts.
// $network: the accounts' network, or null for all networks
// $min_activity: the minimum sum of posts, visits and check-ins, without profile counts
// $include_social: whether a tag or a follow also makes an account eligible
MATCH (user:User:Graphsec)
WHERE $network IS NULL OR user.network = $network
WITH user,
     COUNT { (user)-[:POSTED]->() } + COUNT { (user)-[:VISITED]->() }
     + COUNT { (user)-[:CHECKED_IN]->() } >= $min_activity
     OR coalesce(user.followers, user.following, user.posts) IS NOT NULL
     OR $include_social AND (user.tags IS NOT NULL OR COUNT { (user)-[:FOLLOWS]->() } > 0)
     AS is_eligible
RETURN collect(CASE WHEN is_eligible THEN id(user) END) AS nodes, count(user) AS account_count
