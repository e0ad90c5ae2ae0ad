"""Run a user's Cypher, and convert the driver's types in its result to Python's."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from neo4j import READ_ACCESS, graph, spatial, time

from graphsec import progress
from graphsec.store.client import Store


class Node(dict[str, Any]):
    """A dict of a node's properties, with its `labels`."""

    def __init__(self, properties: Any = (), /, labels: Iterable[str] = ()) -> None:
        super().__init__(properties)
        self.labels = frozenset(labels)

    def __repr__(self) -> str:
        labels = "".join(f":{label}" for label in sorted(self.labels))
        return f"({labels} {super().__repr__()})"


class Relationship(dict[str, Any]):
    """A dict of a relationship's properties, with its `type`."""

    def __init__(self, properties: Any = (), /, type: str = "") -> None:
        super().__init__(properties)
        self.type = type

    def __repr__(self) -> str:
        return f"[:{self.type} {super().__repr__()}]"


def run_user_query(store: Store, cypher: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    """Run `cypher`, and log its changes to the graph, if there are any."""
    # An auto-commit transaction allows CALL ... IN TRANSACTIONS, and never retries a write.
    with store.open_session(notifications_min_severity="OFF") as session:
        result = session.run(cypher, dict(parameters))
        names = list(result.keys())
        columns = list(zip(*result, strict=True)) or [() for _ in names]
        counters = result.consume().counters
    if counters.contains_updates:
        changes = (
            f"{name.replace('_', ' ')} {count}"
            for name, count in vars(counters).items()
            if count and not name.startswith("_")
        )
        progress.log_message(f"Changed the graph: {', '.join(changes)}.")
    return pd.DataFrame(
        {name: _build_column(values) for name, values in zip(names, columns, strict=True)}
    )


def _build_column(values: tuple[Any, ...]) -> pd.Series:
    value_types = set(map(type, values))
    if value_types == {int, type(None)}:
        return pd.Series(values, dtype="Int64")  # float64 would round large integers
    if value_types <= {str, int, float, bool, type(None)}:
        return pd.Series(values)
    return pd.Series([to_python_value(value) for value in values])


def to_python_value(value: Any) -> Any:
    """Convert a value from the driver, recursively.

    A path becomes the list of its nodes, a geographic point a dict of `lat` and `lon`, a temporal
    value its `datetime` counterpart, and a duration an ISO 8601 string.
    """
    match value:
        case graph.Node():
            return Node(to_python_value(dict(value)), value.labels)
        case graph.Relationship():
            return Relationship(to_python_value(dict(value)), value.type)
        case dict():
            return {key: to_python_value(item) for key, item in value.items()}
        case graph.Path():
            return [to_python_value(node) for node in value.nodes]
        case spatial.WGS84Point():
            return {"lat": value.latitude, "lon": value.longitude}
        case time.DateTime() | time.Date() | time.Time():
            return value.to_native()
        case time.Duration():
            return value.iso_format()
        case list() | spatial.Point():
            return [to_python_value(item) for item in value]
    return value


def find_returned_nodes(store: Store, cypher: str, parameters: Mapping[str, Any]) -> list[str]:
    """Run `cypher` read-only, and return the element id of each node at any depth of its result."""
    config = {"default_access_mode": READ_ACCESS, "notifications_min_severity": "OFF"}
    with store.open_session(**config) as session:
        return [node.element_id for node in session.run(cypher, dict(parameters)).graph().nodes]
