"""The nodes and relationships that a load writes, for the batch writer and the bulk importer.

Properties are the columns of a frame, typed by their Polars types. Columns that start with an
underscore are not properties: `_node`, `_start` and `_end` are node ids, and `_relationship` and
`_replaces` are relationship ids. Nodes that do not exist yet have the ids -1, -2 and so on.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import polars as pl

from graphsec.schema.tables import BOOLEAN, COUNT, NUMBER, TEXT, TEXTS, TIME
from graphsec.schema.tasks import TASKS

# Every node that graphsec creates has this label, so that it can share a database with other data.
GRAPHSEC_LABEL = "Graphsec"

POINT = pl.List(pl.Float64)  # latitude, longitude


@dataclass(frozen=True)
class NodeType:
    """A type of node.

    Attributes:
        label: The label of all its nodes.
        optional_labels: Further labels, each set by a Boolean column of its name in lower case.
    """

    label: str
    optional_labels: tuple[str, ...] = ()

    def get_property_names(self, columns: Iterable[str]) -> list[str]:
        """Return the `columns` that are properties of the node, with `uid` first."""
        label_columns = {label.lower() for label in self.optional_labels}
        names = (name for name in get_property_names(columns) if name not in label_columns)
        # Building the uid index then reads no other property.
        return sorted(names, key=lambda name: name != "uid")


@dataclass(frozen=True)
class RelationshipType:
    """A type of relationship.

    Attributes:
        name: The type in Cypher.
        anchor: The end with the lower degree, from which stored relationships are looked up.
        is_single: Whether an anchor has at most one, so that a new one replaces the stored one.
    """

    name: str
    anchor: Literal["_start", "_end"] = "_start"
    is_single: bool = False


USER = NodeType("User")
POST = NodeType("Post", optional_labels=("Missing", "Root", "Unmeasured"))
ALIAS = NodeType("Alias")
LINK = NodeType("Link")
HASHTAG = NodeType("Hashtag")
CATEGORY = NodeType("Category")
CHECKIN = NodeType("Checkin")

FOLLOWS = RelationshipType("FOLLOWS")
POSTED = RelationshipType("POSTED", anchor="_end", is_single=True)
FORWARDS = RelationshipType("FORWARDS", is_single=True)
QUOTES = RelationshipType("QUOTES", is_single=True)
LINKS_TO = RelationshipType("LINKS_TO")
TAGGED = RelationshipType("TAGGED")
VISITED = RelationshipType("VISITED")
CHECKED_IN = RelationshipType("CHECKED_IN", anchor="_end")

# The labels whose nodes have a unique, indexed `uid`: those above, and those of other commands.
KEYED_LABELS = (
    *(node_type.label for node_type in (USER, POST, ALIAS, LINK, HASHTAG, CATEGORY, CHECKIN)),
    *("Topic", "Cluster", "Run", "Forgotten"),
)

# Matches the names of the properties that graphsec computes.
RESERVED_PROPERTY = re.compile(
    r"(uid|position|observed|size|depth|max_breadth|forwarders|reach|structural_virality"
    r"|incomplete|descendants)$"
    rf"|({'|'.join(TASKS)}|horizontal|vertical|unusual)_"
)


@dataclass(frozen=True)
class PropertyType:
    """The conversion of one Polars type to and from Neo4j.

    Attributes:
        import_type: The type in the header of a file for the bulk importer.
        write_template: Cypher that converts the parameter value `_` to the stored value.
        read_template: Cypher that converts the stored value `_` to a result value.
    """

    import_type: str
    write_template: str = "_"
    read_template: str = "_"


PROPERTY_TYPES: dict[pl.DataType, PropertyType] = {
    TEXT: PropertyType("string"),
    TEXTS: PropertyType("string[]"),
    COUNT: PropertyType("long"),
    NUMBER: PropertyType("double"),
    BOOLEAN: PropertyType("boolean"),
    TIME: PropertyType(
        "datetime",
        write_template="CASE WHEN _ IS NOT NULL THEN datetime.fromepochmillis(_) END",
        read_template="_.epochMillis",
    ),
    POINT: PropertyType(
        "point{crs:WGS-84}",
        write_template="point({latitude: _[0], longitude: _[1]})",
        read_template="CASE WHEN _ IS NOT NULL THEN [_.latitude, _.longitude] END",
    ),
}


def get_property_names(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if not name.startswith("_")]


def quote_identifier(name: str) -> str:
    """Quote `name` for generated Cypher. To prevent injection, only word characters are allowed."""
    if not name.replace("_", "").isalnum():
        raise ValueError(f"`name` must have only letters, digits and underscores, got {name!r}.")
    return f"`{name}`"
