// Return the check-ins and geotagged posts of accounts. `time` is null for a post that has none.
// $nodes: the accounts' node ids
UNWIND $nodes AS node
MATCH (user)-[:CHECKED_IN|POSTED]->(event) WHERE id(user) = node AND event.position IS NOT NULL
WITH collect(node) AS account, collect(event) AS events
RETURN account,
       [event IN events | event:Checkin] AS is_checkin,
       [event IN events | coalesce(event.at, event.created_at).epochMillis] AS time,
       [event IN events | event.position.latitude] AS lat,
       [event IN events | event.position.longitude] AS lon
