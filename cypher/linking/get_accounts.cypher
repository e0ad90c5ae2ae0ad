// Return the accounts of one network, with their profile fields.
// $network: the network's name
MATCH (user:User:Graphsec)
WHERE user.uid STARTS WITH $network + ':'
WITH collect(user) AS users
RETURN [user IN users | id(user)] AS node,
       [user IN users | user.id] AS id,
       [user IN users | user.handle] AS handle,
       [user IN users | user.name] AS name,
       [user IN users | user.bio] AS bio,
       [user IN users | user.location] AS location,
       [user IN users | user.url] AS url,
       [user IN users | user.website] AS website
