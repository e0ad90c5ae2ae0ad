"""Read a graph as plain values, for assertions."""

NODES_QUERY = """
MATCH (n) WHERE NOT n:Run AND NOT n:GraphsecState
RETURN labels(n) AS labels, properties(n) AS properties
"""
EDGES_QUERY = "MATCH (a)-[r]->(b) RETURN a.uid, type(r), b.uid, properties(r)"


def take_snapshot(graph):
    """Return a sorted line for each node and relationship, with the repr of its properties."""

    def format_properties(properties):
        rounded = {
            name: round(value, 9) if isinstance(value, float) else value
            for name, value in properties.items()
        }
        return repr(sorted(item for item in rounded.items() if item[0] != "run"))

    nodes = graph.driver.execute_query(NODES_QUERY).records
    edges = graph.driver.execute_query(EDGES_QUERY).records
    return sorted(
        [f"{sorted(labels)} {format_properties(properties)}" for labels, properties in nodes]
        + [
            f"{a} {edge_type} {b} {format_properties(properties)}"
            for a, edge_type, b, properties in edges
        ]
    )


def read_edge_pairs(graph, edge_type):
    """Return the (start id, end id) of each relationship of `edge_type`."""
    rows = graph.query(
        "MATCH (a)-[r]->(b) WHERE type(r) = $edge_type RETURN a.id, b.id", edge_type=edge_type
    )
    return set(rows.itertuples(index=False, name=None))


def read_node(graph, uid):
    """Return the properties and the `labels` of the user or post with `uid`."""
    rows = graph.query(
        "MATCH (n:User|Post {uid: $uid}) RETURN n {.*, labels: labels(n)} AS n", uid=uid
    )
    return rows["n"].item()
