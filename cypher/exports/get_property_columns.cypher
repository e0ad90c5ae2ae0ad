// Return all properties of a batch of nodes and of their outgoing edges, as one record per column
// of each node or edge type. Times are epoch milliseconds, and points are [latitude, longitude].
// $nodes: node ids
// $node_types: the labels that determine a node's type; its other labels are joined in `_flags`
// $edge_types: the relationship types to read
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
CALL (n) {
  WITH n, [label IN labels(n) WHERE label IN $node_types][0] AS element_type
  WITH n, element_type,
       [label IN labels(n) WHERE label <> element_type AND label <> 'Graphsec'] AS flags
  RETURN element_type,
         n {.*, _node: id(n), _flags: reduce(text = '', flag IN flags | text + flag + ':')} AS row
  UNION ALL
  MATCH (n)-[edge]->(target) WHERE type(edge) IN $edge_types
  RETURN type(edge) AS element_type, edge {.*, _start: id(n), _end: id(target)} AS row
}
WITH element_type, collect(row) AS rows, collect(DISTINCT keys(row)) AS key_lists
UNWIND COLLECT { UNWIND key_lists AS key_list UNWIND key_list AS name RETURN DISTINCT name } AS name
WITH element_type, name, [row IN rows | row[name]] AS values
WITH element_type, name, values, CASE
  WHEN all(value IN values WHERE value IS :: ZONED DATETIME) THEN 'time'
  WHEN all(value IN values WHERE value IS :: POINT) THEN 'point'
END AS value_type
RETURN element_type, name, value_type, CASE value_type
  WHEN 'time' THEN [value IN values | value.epochMillis]
  WHEN 'point' THEN [value IN values | CASE WHEN value IS NOT NULL THEN [value.y, value.x] END]
  ELSE values
END AS values
