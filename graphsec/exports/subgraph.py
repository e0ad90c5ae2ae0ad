"""Read the selected subgraph in columnar batches, for all export formats.

Batches are spilled to temporary files as they arrive. A writer therefore has the complete schema
before its first row, and streams the rows from disk.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from types import NoneType
from typing import Any

import polars as pl

from graphsec import progress
from graphsec.errors import OptionError
from graphsec.exports.export_filter import NODE_SCHEMA, select_nodes
from graphsec.options.exports import SelectionOptions
from graphsec.schema.graph_model import KEYED_LABELS, POINT
from graphsec.schema.tables import COUNT, TEXT, TIME
from graphsec.store import Store, user_queries
from graphsec.store.batches import READER_COUNT, read_nodes
from graphsec.store.client import Row, build_series
from graphsec.utils.strings import format_objects

# The source and target node types of each edge type that is exported.
ENDPOINT_TYPES = {
    "FOLLOWS": ("User", "User"),
    "SAME_AS": ("User", "User"),
    "COORDINATES_WITH": ("User", "User"),
    "POSTED": ("User", "Post"),
    "CHECKED_IN": ("User", "Checkin"),
    "VISITED": ("User", "Category"),
    "IN_CLUSTER": ("User", "Cluster"),
    "FORWARDS": ("Post", "Post"),
    "QUOTES": ("Post", "Post"),
    "LINKS_TO": ("Post", "Link"),
    "TAGGED": ("Post", "Hashtag"),
    "ABOUT": ("Post", "Topic"),
}
ROWS_PER_BATCH = 40_000  # nodes plus edges

# Takes a node or edge type and a batch of that type, and returns the batch to write to disk.
type BatchTransform = Callable[[str, pl.DataFrame], pl.DataFrame]


@dataclass(frozen=True)
class Subgraph:
    """One lazy frame per node type and per edge type, with a column for each property.

    Node frames also have the node id `_node`, and a Boolean column for each secondary label, such
    as `Witness`. Edge frames also have the node ids `_start` and `_end`.
    """

    frames: dict[str, pl.LazyFrame]

    @property
    def node_types(self) -> list[str]:
        """The node types present, except `Alias`, which only maps a second id to a post."""
        return [label for label in KEYED_LABELS if label in self.frames and label != "Alias"]

    @property
    def edge_types(self) -> list[str]:
        """The edge types present whose target node type is also present."""
        return [
            edge_type
            for edge_type, (_, target_type) in ENDPOINT_TYPES.items()
            if edge_type in self.frames and target_type in self.frames
        ]

    def scan_nodes(self, node_type: str, /, **required_columns: pl.DataType) -> pl.LazyFrame:
        """Return the nodes of `node_type`. Any absent `required_columns` are added as nulls."""
        return self._scan_frame(node_type, {"_node": COUNT, "uid": TEXT} | required_columns)

    def scan_edges(self, edge_type: str, /, **required_columns: pl.DataType) -> pl.LazyFrame:
        """Return the edges that have both endpoints selected, with the uids `source` and `target`.

        Any absent `required_columns` are added as nulls.
        """
        sources, targets = (self.scan_nodes(node_type) for node_type in ENDPOINT_TYPES[edge_type])
        return (
            self._scan_frame(edge_type, {"_start": COUNT, "_end": COUNT} | required_columns)
            .drop("source", "target", strict=False)
            .join(sources.select(_start="_node", source="uid"), on="_start")
            .join(targets.select(_end="_node", target="uid"), on="_end")
            .sort("source", "target")
        )

    def _scan_frame(self, element_type: str, schema: dict[str, pl.DataType]) -> pl.LazyFrame:
        frames = [pl.LazyFrame(schema=schema), self.frames.get(element_type)]
        return pl.concat([frame for frame in frames if frame is not None], how="diagonal_relaxed")


def count_rows(frame: pl.LazyFrame) -> int:
    return frame.select(pl.len()).collect().item()


@contextmanager
def read_subgraph(
    store: Store,
    selection: SelectionOptions,
    relationships: Collection[str] | None = None,
    *,
    transform_batch: BatchTransform | None = None,
    shuffle_seed: int | None = None,
) -> Iterator[Subgraph]:
    """Yield the selected subgraph. Its temporary files are deleted when the block exits.

    Args:
        store: The graph to read.
        selection: The users and posts to read.
        relationships: Read only these edge types, and the node types at their endpoints.
        transform_batch: Applied to each batch before it is written to disk.
        shuffle_seed: Read the nodes in the random order of this seed, instead of in load order.
    """
    edge_types = _parse_edge_types(relationships)
    node_types = {node_type for edge_type in edge_types for node_type in ENDPOINT_TYPES[edge_type]}
    store.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=store.directory, prefix=".export-") as directory:
        buffer = _SpillBuffer(store, Path(directory), transform_batch, shuffle_seed)
        with store.writer_lock:  # all batches must come from one state of the graph
            node_ids = select_nodes(store, selection)
            for node_type, nodes in (("User", node_ids.users), ("Post", node_ids.posts)):
                if node_type in node_types:
                    buffer.add_nodes(nodes, edge_types)
            buffer.add_nodes(_find_attached_nodes(buffer.build_subgraph(), edge_types))
            if relationships is None:
                buffer.add_nodes(store.read_columns("exports/get_aliases", NODE_SCHEMA)["node"])
        yield buffer.build_subgraph()


def _parse_edge_types(relationships: Collection[str] | None) -> list[str]:
    if relationships is None:
        return list(ENDPOINT_TYPES)
    for name in relationships:
        if name.upper() not in ENDPOINT_TYPES:
            raise OptionError("relationships", f"among {', '.join(ENDPOINT_TYPES)}", name)
    return [name.upper() for name in relationships]


def _find_attached_nodes(subgraph: Subgraph, edge_types: Sequence[str]) -> pl.Series:
    """Return the ids of the edge targets that are neither users nor posts, such as hashtags."""
    targets = [
        subgraph.frames[edge_type].select(node="_end")
        for edge_type in edge_types
        if edge_type in subgraph.frames and ENDPOINT_TYPES[edge_type][1] not in ("User", "Post")
    ]
    nodes = pl.concat([pl.LazyFrame(schema=NODE_SCHEMA), *targets])
    return nodes.unique().sort("node").collect()["node"]


class _SpillBuffer:
    """Reads batches from the graph into Arrow IPC files in `directory`."""

    def __init__(
        self,
        store: Store,
        directory: Path,
        transform_batch: BatchTransform | None,
        shuffle_seed: int | None,
    ) -> None:
        self._store = store
        self._batch_paths = (directory / str(index) for index in count())
        self._transform_batch = transform_batch
        self._shuffle_seed = shuffle_seed
        self._frames_by_type: dict[str, list[pl.LazyFrame]] = defaultdict(list)

    def add_nodes(self, nodes: pl.Series, edge_types: Sequence[str] = ()) -> None:
        """Read `nodes` and their outgoing edges of `edge_types`."""
        if self._shuffle_seed is not None:
            nodes = nodes.shuffle(self._shuffle_seed)
        schema = NODE_SCHEMA | {"degree": COUNT}
        degrees = read_nodes(self._store, "exports/get_out_degrees", schema, nodes)
        batch_index = (pl.col("degree") + 1).cum_sum() // ROWS_PER_BATCH
        batches = [rows["node"] for _, rows in degrees.group_by(batch_index, maintain_order=True)]

        def read_batch(batch: pl.Series, path: Path) -> dict[str, pl.LazyFrame]:
            records = self._store.read_rows(
                "exports/get_property_columns",
                nodes=batch.to_list(),
                node_types=KEYED_LABELS,
                edge_types=edge_types,
            )
            advance_progress(len(batch))
            return {
                element_type: self._spill_to_disk(element_type, rows, path)
                for element_type, rows in _build_frames(records).items()
            }

        with (
            progress.show_progress("Reading", len(nodes)) as advance_progress,
            ThreadPoolExecutor(READER_COUNT) as pool,
        ):
            for frames in pool.map(read_batch, batches, self._batch_paths):
                for element_type, frame in frames.items():
                    self._frames_by_type[element_type].append(frame)

    def build_subgraph(self) -> Subgraph:
        return Subgraph(
            {
                element_type: pl.concat(frames, how="diagonal_relaxed")
                for element_type, frames in self._frames_by_type.items()
            }
        )

    def _spill_to_disk(self, element_type: str, rows: pl.DataFrame, path: Path) -> pl.LazyFrame:
        if self._transform_batch:
            rows = self._transform_batch(element_type, rows)
        path = path.with_suffix(f".{element_type}")
        rows.write_ipc(path, compression="lz4")
        return pl.scan_ipc(path, glob=False)


def _build_frames(records: list[Row]) -> dict[str, pl.DataFrame]:
    """Return one frame per node or edge type, from `records` that each contain one column."""
    columns_by_type: dict[str, list[pl.Series]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record["name"]):
        column = _build_column(record["name"], record["values"], record["value_type"])
        columns = _build_label_columns(column) if column.name == "_flags" else [column]
        columns_by_type[record["element_type"]] += columns
    return {name: pl.DataFrame(columns) for name, columns in columns_by_type.items()}


def _build_column(name: str, values: list[Any], value_type: str | None) -> pl.Series:
    if value_type is not None:
        return build_series(name, values, {"time": TIME, "point": POINT}[value_type])
    python_types = set(map(type, values)) - {NoneType}
    if python_types <= {int, float} or python_types in ({str}, {bool}, {list}):
        column = build_series(name, values, None)
        if column.dtype != pl.Object:
            return column
    # A property that a user query wrote can have any type, or mixed types. Export it as text.
    return format_objects([user_queries.to_python_value(value) for value in values]).alias(name)


def _build_label_columns(labels: pl.Series) -> list[pl.Series]:
    """Return a true-or-null column for each label in strings such as `Root:Witness:`."""
    names = sorted({name for text in labels.unique() for name in text.split(":") if name})
    masks = {name: (":" + labels).str.contains(f":{name}:", literal=True) for name in names}
    return [pl.select(pl.when(mask).then(True).alias(name))[name] for name, mask in masks.items()]
