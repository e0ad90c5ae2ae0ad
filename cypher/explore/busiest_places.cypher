// Where are the most accounts?
// Check-ins and geotags, counted in grid cells of rounded latitude and longitude.
// Section: Locations
// $decimals (count, default 1): 1 gives cells of about 11 km, and 2 of about 1 km
// $limit (count, default 25): the maximum number of cells
MATCH (u:User:Graphsec)-[:CHECKED_IN|POSTED]->(x WHERE x.position IS NOT NULL)
WITH u, x.position AS position, $decimals AS decimals
RETURN round(position.latitude, decimals) AS lat, round(position.longitude, decimals) AS lon,
       count(DISTINCT u) AS accounts, count(*) AS positions
ORDER BY accounts DESC, positions DESC, lat, lon
LIMIT $limit
