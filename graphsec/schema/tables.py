"""The standard tables: the output of readers and exports, and the input of the loader."""

from dataclasses import dataclass, field

import polars as pl

from graphsec.utils.strings import fold_keyword

TEXT = pl.String()
TEXTS = pl.List(pl.String)
TIME = pl.Datetime("us", "UTC")
COUNT = pl.Int64()
NUMBER = pl.Float64()
BOOLEAN = pl.Boolean()

MAX_KEY_BYTES = 2_000  # Neo4j's limit for an indexed value is about 8 kB


@dataclass(frozen=True)
class Table:
    """A standard table's columns, with their types after cleaning."""

    name: str
    required: dict[str, pl.DataType]
    optional: dict[str, pl.DataType] = field(default_factory=dict)
    has_custom_columns: bool = False  # whether custom columns are stored as properties

    @property
    def columns(self) -> dict[str, pl.DataType]:
        return self.required | self.optional


USERS = Table(
    "users",
    {"network": TEXT, "id": TEXT},
    {
        "handle": TEXT,
        "name": TEXT,
        "bio": TEXT,
        "location": TEXT,
        "url": TEXT,  # the profile's permalink
        "website": TEXT,  # the external link on the profile
        "created_at": TIME,
        "followers": COUNT,
        "following": COUNT,
        "posts": COUNT,
        "verified": BOOLEAN,
        "tags": TEXTS,
        "observed_at": TIME,
        "value_times": TEXT,  # Unix ms of values older than observed_at: `bio=1577836800000`
    },
    has_custom_columns=True,
)
FOLLOWS = Table("follows", {"network": TEXT, "source": TEXT, "target": TEXT})
POSTS = Table(
    "posts",
    {"network": TEXT, "id": TEXT},
    {
        "author": TEXT,
        "created_at": TIME,
        "text": TEXT,
        "parent": TEXT,
        "kind": TEXT,  # original, repost, quote or reply
        "basis": TEXT,  # the provenance of the parent: recorded, text or inferred
        "quotes": TEXT,  # the quoted post of a reply that also quotes
        "url": TEXT,
        "links": TEXTS,
        "hashtags": TEXTS,
        "media": TEXTS,
        "media_titles": TEXTS,
        "reposts": COUNT,
        "lat": NUMBER,
        "lon": NUMBER,
        "event": TEXT,
        "event_category": TEXT,
        "aliases": TEXTS,  # alternative ids by which a child may reference this post
        "missing": BOOLEAN,  # a placeholder: the data reference this post but do not contain it
        "flag": TEXT,  # a data quality warning, such as "backdated"
        "observed_at": TIME,
        "value_times": TEXT,  # Unix ms of values older than observed_at: `bio=1577836800000`
    },
    has_custom_columns=True,
)
CHECKINS = Table(
    "checkins", {"network": TEXT, "user": TEXT, "time": TIME, "lat": NUMBER, "lon": NUMBER}
)
VISITS = Table(
    "visits", {"network": TEXT, "user": TEXT, "time": TIME, "category": TEXT}, {"url": TEXT}
)
LINKS = Table(
    "links",
    {"network_a": TEXT, "id_a": TEXT, "network_b": TEXT, "id_b": TEXT},
    {"status": TEXT, "score": NUMBER, "method": TEXT, "observed_at": TIME},
)
LABELS = Table(
    "labels",
    {"network": TEXT, "id": TEXT, "label": TEXT},
    {"task": TEXT, "source": TEXT, "score": NUMBER, "model": TEXT, "observed_at": TIME},
)

TABLES = {table.name: table for table in (USERS, FOLLOWS, POSTS, CHECKINS, VISITS, LINKS, LABELS)}

# The foreign keys to users, as (table, network column, id column).
USER_REFERENCES = [
    ("follows", "network", "source"),
    ("follows", "network", "target"),
    ("posts", "network", "author"),
    ("checkins", "network", "user"),
    ("visits", "network", "user"),
    ("links", "network_a", "id_a"),
    ("links", "network_b", "id_b"),
]

REJECTED_ROWS_SCHEMA = {"source": TEXT, "line": COUNT, "reason": TEXT, "record": TEXT}


@dataclass(frozen=True)
class Batch:
    """One chunk of a table after cleaning.

    Attributes:
        table: The name of the standard table.
        rows: Every column of the table, with its type, then any custom columns. Empty values are
            null.
        source: The path or description of the source.
        format: The name of the source's format.
        rejected: The chunk's rejected rows, in the schema `REJECTED_ROWS_SCHEMA`.
        notes: The count of each warning, such as {"posts flagged as backdated": 12}.
    """

    table: str
    rows: pl.DataFrame
    source: str = ""
    format: str = "table"
    rejected: pl.DataFrame = field(
        default_factory=lambda: pl.DataFrame(schema=REJECTED_ROWS_SCHEMA)
    )
    notes: dict[str, int] = field(default_factory=dict)


def build_uid(id_column: str = "id", network_column: str = "network") -> pl.Expr:
    """Return the unique key of an account or post, `network:id`, or null if the id is null."""
    return pl.concat_str(network_column, id_column, separator=":")


def normalise_network(name: str) -> str | None:
    """Return the canonical network name. Colons, which delimit a uid, become underscores."""
    return fold_keyword(name).replace(":", "_") or None
