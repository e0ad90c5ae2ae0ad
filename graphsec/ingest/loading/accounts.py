"""Plan the users, with their follows, check-ins and visits.

`users` is the result of `plan_users`. Each function returns the number of rows with new data.
"""

import polars as pl

from graphsec.ingest.loading import record_diff
from graphsec.ingest.loading.key_lookup import exclude_rows, look_up_nodes, select_rows
from graphsec.ingest.loading.planner import IS_NEW, Planner
from graphsec.schema import graph_model
from graphsec.schema.tables import USERS, build_uid

COORDINATE_SCALE = 1e7  # a unit is about 1 cm


def plan_users(
    planner: Planner, rows: pl.DataFrame, references: pl.DataFrame
) -> tuple[pl.DataFrame, int]:
    """Plan the users table, and a stub user for each other `network` and `id` in `references`.

    Returns:
        The `uid` and `_node` of all these users, and the number of `rows` with new data.
    """
    rows = record_diff.convert_to_records(rows)
    uids = rows["uid"].unique()
    references = references.drop_nulls().with_columns(uid=build_uid())
    stubs = exclude_rows(references, "uid", uids).unique("uid")
    stored_nodes = planner.reader.find_nodes(graph_model.USER, pl.concat([uids, stubs["uid"]]))
    nodes = select_rows(stored_nodes, "uid", uids)["_node"]
    stored_records = record_diff.read_stored_records(
        planner.reader, graph_model.USER, USERS, nodes, rows.schema
    )
    records = record_diff.merge_stored_records(planner.reader, rows, stored_records)
    users = pl.concat([records, stubs], how="diagonal").sort("uid")
    users = planner.assign_node_ids(users, stored_nodes)
    changed_nodes = record_diff.find_changed_nodes(users, stored_records, rows.columns)
    planner.diff.created_nodes[graph_model.USER] = users.filter(IS_NEW)
    planner.diff.updated_nodes[graph_model.USER] = select_rows(users, "_node", changed_nodes)
    return users.select("uid", "_node"), len(uids) - len(stored_records) + len(changed_nodes)


def plan_follows(planner: Planner, rows: pl.DataFrame, users: pl.DataFrame) -> int:
    follows = rows.select(
        _start=look_up_nodes(build_uid("source"), users),
        _end=look_up_nodes(build_uid("target"), users),
    )
    return len(planner.ensure_relationships(graph_model.FOLLOWS, follows))


def plan_checkins(planner: Planner, rows: pl.DataFrame, users: pl.DataFrame) -> int:
    # The uid has integer coordinates, because float formatting could change between versions.
    coordinates = (pl.col("lat", "lon") * COORDINATE_SCALE).round().cast(pl.Int64)
    timestamp = pl.col("time").dt.epoch("ms")
    checkins = rows.select(
        uid=pl.concat_str(build_uid("user"), timestamp, coordinates, separator="|"),
        at="time",
        position=pl.concat_list(coordinates / COORDINATE_SCALE),
        _start=look_up_nodes(build_uid("user"), users),
    )
    edges = planner.ensure_nodes(graph_model.CHECKIN, checkins).select("_start", _end="_node")
    return len(planner.ensure_relationships(graph_model.CHECKED_IN, edges))


def plan_visits(planner: Planner, rows: pl.DataFrame, users: pl.DataFrame) -> int:
    categories = planner.ensure_nodes(
        graph_model.CATEGORY, rows.select(uid="category", name="category")
    )
    visits = rows.select(
        "url",
        at="time",
        _start=look_up_nodes(build_uid("user"), users),
        _end=look_up_nodes(pl.col("category"), categories),
    )
    return len(planner.ensure_relationships(graph_model.VISITED, visits))
