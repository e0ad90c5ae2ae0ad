// The profiles of some accounts.
// $nodes: the accounts' node ids
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
WITH collect(node) AS account, collect(user) AS users
RETURN account,
       [user IN users | user.followers] AS followers,
       [user IN users | user.following] AS following,
       [user IN users | user.posts] AS posts,
       [user IN users | user.created_at.epochMillis] AS created_at,
       [user IN users | user.tags] AS tags
