// Return the network, id and handle of accounts.
// $nodes: their node ids
UNWIND $nodes AS node
MATCH (u) WHERE id(u) = node
WITH collect(u) AS users
RETURN [u IN users | id(u)] AS node,
       [u IN users | u.network] AS network,
       [u IN users | u.id] AS id,
       [u IN users | u.handle] AS handle
