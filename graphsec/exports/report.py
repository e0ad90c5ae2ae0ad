"""The case report: one HTML file with the results, their evidence and their provenance."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any

import jinja2
import polars as pl

from graphsec import __version__
from graphsec.exports.subgraph import Subgraph, count_rows
from graphsec.exports.tables import alias_task_columns, get_task_schema
from graphsec.options.exports import ExportOptions, SelectionOptions
from graphsec.schema.graph_model import POINT
from graphsec.schema.tables import BOOLEAN, COUNT, LINKS, TEXT, TEXTS, TIME
from graphsec.schema.tasks import SUSPECT, TASKS, Task
from graphsec.store import Store
from graphsec.store.client import Row
from graphsec.store.named_queries import prepare_query

MAX_SECTION_ROWS = 100
MAX_POSTS_PER_PAIR = 6
MAX_FEATURES_PER_LINK = 4
MAX_FILES_PER_RUN = 20
HISTOGRAM_BINS = 60
LINK_COUNT_COLUMNS = ("similarity", "meetings", "conflicts")
LINK_STATUS_RANKS = {"accepted": 0, "proposed": 1, "seed": 2}
TREE_METRICS = ("size", "depth", "max_breadth", "forwarders")
# The tasks that flag posts, in the order of their sections. Reverse order puts witnesses first.
POST_TASKS = sorted(
    (task for task in TASKS.values() if task.node_label and not task.labels_users),
    key=lambda task: task.name,
    reverse=True,
)


@dataclass(frozen=True)
class Section:
    """The first `MAX_SECTION_ROWS` rows of a table, and the row count of the entire table."""

    rows: list[Row]
    row_count: int


def write_report(store: Store, options: ExportOptions, subgraph: Subgraph, path: Path) -> None:
    posts = _scan_posts(subgraph)
    # A flagged timestamp, such as a backdated one, must not be reported as the earliest.
    dated_posts = posts.filter(pl.col("created_at").is_not_null(), pl.col("flag").is_null())
    roots = posts.filter(pl.col("size") > 1).sort("size", "uid", descending=[True, False])
    runs = store.read_rows("exports/get_runs")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("report.html").render(
        version=__version__,
        created_at=datetime.now(UTC),
        is_pseudonymised=options.pseudonymise,
        criteria=_describe_selection(store, options),
        networks=_count_by_network(subgraph, posts),
        histogram=_build_histogram(dated_posts.select("created_at").collect().to_series()),
        earliest_posts=_build_section(dated_posts.sort("created_at", "uid")),
        trees=_build_section(roots),
        task_sections={task.title: _build_task_section(posts, task) for task in POST_TASKS},
        accounts=_build_accounts_section(subgraph),
        links=_build_links_section(subgraph),
        coordinated_pairs=_build_coordination_section(subgraph, posts),
        runs=[_describe_run(run, options.pseudonymise) for run in runs],
        max_files_per_run=MAX_FILES_PER_RUN,
    )
    path.write_text(html, encoding="utf-8")


def _describe_selection(store: Store, selection: SelectionOptions) -> dict[str, Any]:
    """Return the selection criteria, with a named query expanded to its Cypher and defaults."""
    criteria = selection.get_criteria()
    if selection.query is not None:
        cypher, parameters = prepare_query(store, selection.query, selection.parameters)
        criteria |= {"query": cypher} | ({"parameters": parameters} if parameters else {})
    return criteria


def _build_section(rows: pl.LazyFrame) -> Section:
    return Section(rows.head(MAX_SECTION_ROWS).collect().to_dicts(), count_rows(rows))


def _get_label_schema(task: Task) -> dict[str, pl.DataType]:
    return get_task_schema(task) | dict.fromkeys(task.node_labels, BOOLEAN)


def _scan_posts(subgraph: Subgraph) -> pl.LazyFrame:
    """Return the post columns that the report shows, and the handle or uid of each `author`."""
    schema: dict[str, pl.DataType] = dict.fromkeys(("network", "text", "url", "kind", "flag"), TEXT)
    schema |= dict.fromkeys(TREE_METRICS, COUNT)
    schema |= {"created_at": TIME, "position": POINT, "Missing": BOOLEAN, "incomplete": BOOLEAN}
    for task in POST_TASKS:
        schema |= _get_label_schema(task)
    authors = _join_handles(subgraph, subgraph.scan_edges("POSTED"))
    authors = authors.select(uid="target", author=pl.coalesce("source_handle", "source"))
    posts = subgraph.scan_nodes("Post", **schema).select("uid", *schema)
    return posts.join(authors, on="uid", how="left")


def _join_handles(subgraph: Subgraph, edges: pl.LazyFrame) -> pl.LazyFrame:
    """Add the columns `source_handle` and `target_handle` to `edges`."""
    users = subgraph.scan_nodes("User", handle=TEXT)
    for endpoint in ("source", "target"):
        handles = users.select(**{endpoint: "uid", f"{endpoint}_handle": "handle"})
        edges = edges.join(handles, on=endpoint, how="left")
    return edges


def _count_by_network(subgraph: Subgraph, posts: pl.LazyFrame) -> list[Row]:
    user_counts = subgraph.scan_nodes("User", network=TEXT).group_by("network").agg(users=pl.len())
    post_counts = posts.group_by("network").agg(
        posts=pl.col("Missing").null_count(), missing=pl.col("Missing").count()
    )
    counts = user_counts.join(post_counts, on="network", how="full", coalesce=True)
    return counts.fill_null(0).sort("network").collect().to_dicts()


def _build_histogram(timestamps: pl.Series) -> dict[str, Any] | None:
    """Count `timestamps` in equal-width bins. Return None for fewer than two distinct values."""
    if timestamps.n_unique() < 2:
        return None
    offsets = (timestamps - timestamps.min()).dt.total_milliseconds()
    bin_indexes = offsets * HISTOGRAM_BINS // (offsets.max() + 1)  # type: ignore[operator]
    return {
        "start": timestamps.min(),
        "end": timestamps.max(),
        "counts": dict(bin_indexes.value_counts().iter_rows()),
        "bin_count": HISTOGRAM_BINS,
    }


def _is_positive_or_reviewed(task: Task) -> pl.Expr:
    return pl.any_horizontal(*task.node_labels, pl.col(f"{task.name}_verdict").is_not_null())


def _sort_by_label(items: pl.LazyFrame, task: Task) -> pl.LazyFrame:
    """Sort positive items first, then items with a verdict, then by descending score."""
    return items.with_columns(**alias_task_columns(task)).sort(
        pl.col(task.node_labels).is_null(),
        pl.col("verdict").is_null(),
        -pl.col("score"),
        "uid",
        nulls_last=True,
    )


def _build_task_section(posts: pl.LazyFrame, task: Task) -> Section:
    return _build_section(_sort_by_label(posts.filter(_is_positive_or_reviewed(task)), task))


def _build_accounts_section(subgraph: Subgraph) -> Section:
    schema = _get_label_schema(SUSPECT)
    schema |= {"handle": TEXT, "url": TEXT, "Unusual": BOOLEAN, "unusual_reason": TEXT}
    users = subgraph.scan_nodes("User", **schema).select("uid", *schema)
    users = users.filter(_is_positive_or_reviewed(SUSPECT) | pl.col("Unusual"))
    return _build_section(_sort_by_label(users, SUSPECT))


def _build_links_section(subgraph: Subgraph) -> Section:
    edges = subgraph.scan_edges("SAME_AS", **LINKS.optional, location_check=TEXT)
    status_rank = pl.col("status").replace_strict(LINK_STATUS_RANKS, default=len(LINK_STATUS_RANKS))
    sort_keys = [status_rank, -pl.col("score"), "source", "target"]
    section = _build_section(_join_handles(subgraph, edges).sort(sort_keys, nulls_last=True))
    for row in section.rows:
        features = zip(row.get("evidence") or [], row.get("weights") or [], strict=False)
        top_features = sorted(features, key=lambda pair: -abs(pair[1]))[:MAX_FEATURES_PER_LINK]
        row["evidence"] = {name: f"{weight:+.1f}" for name, weight in top_features if weight}
        row["evidence"] |= {name: row[name] for name in LINK_COUNT_COLUMNS if row.get(name)}
    return section


def _build_coordination_section(subgraph: Subgraph, posts: pl.LazyFrame) -> Section:
    edges = subgraph.scan_edges("COORDINATES_WITH", group=COUNT, shared=COUNT, posts=TEXTS)
    sort_keys = ["group", -pl.col("shared"), "source", "target"]
    section = _build_section(_join_handles(subgraph, edges).sort(sort_keys))
    uids = list({uid for row in section.rows for uid in row["posts"] or []})
    evidence_posts = posts.filter(pl.col("uid").is_in(uids)).sort("created_at", "uid").collect()
    for row in section.rows:
        pair_posts = evidence_posts.filter(pl.col("uid").is_in(row["posts"] or []))
        row["evidence"] = pair_posts.head(MAX_POSTS_PER_PAIR).to_dicts()
    return section


def _describe_run(run: Row, is_pseudonymised: bool) -> Row:
    """Decode `run`. Pseudonymisation omits file names, options and notes, which can name people."""
    file_names = [None if is_pseudonymised else PurePath(file).name for file in run["files"] or []]
    options = {} if is_pseudonymised else json.loads(run["parameters"] or "{}")
    counts = json.loads(run["counts"] or "{}")
    totals = {name: value for name, value in counts.items() if isinstance(value, int | float)}
    notes = {} if is_pseudonymised else counts.get("notes", {})
    return run | {
        "files": list(zip(file_names, run["hashes"] or [], strict=True)),
        "parameters": {name: value for name, value in options.items() if value not in (None, {})},
        "counts": counts.get("tables", {}) | totals | (notes if isinstance(notes, dict) else {}),
    }
