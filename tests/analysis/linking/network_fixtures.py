"""Builders of small input tables for the linking tests, and readers of their results."""

from datetime import timedelta

import polars as pl

from tests.builders import NOON


def build_links(*rows, **constant_columns):
    """Return a links table from rows of two uids, optionally followed by a status and a score."""
    columns = ["network_a", "id_a", "network_b", "id_b", "status", "score"]
    split_rows = [[*a.split(":"), *b.split(":"), *extra] for a, b, *extra in rows]
    table = pl.DataFrame([dict(zip(columns, row, strict=False)) for row in split_rows])
    return table.with_columns(**{name: pl.lit(value) for name, value in constant_columns.items()})


def build_checkins(*rows):
    """Return a check-ins table from rows of uid, minutes after NOON, latitude and longitude."""
    return pl.DataFrame(
        [
            (*uid.split(":"), NOON + timedelta(minutes=minutes), float(lat), float(lon))
            for uid, minutes, lat, lon in rows
        ],
        ["network", "user", "time", "lat", "lon"],
        orient="row",
    )


def build_follows(network, edges):
    rows = [(network, str(source), str(target)) for source, target in edges]
    return pl.DataFrame(rows, ["network", "source", "target"], orient="row")


def select_id_pairs(table, status):
    """Return the (id_a, id_b) pairs that have `status` in a table from `Graph.link`."""
    rows = table[table.status == status]
    return set(zip(rows.id_a, rows.id_b, strict=True))


def read_link_statuses(graph):
    """Return the status of each SAME_AS relationship, by the uids of its start and end nodes."""
    rows = graph.query("MATCH (a)-[link:SAME_AS]->(b) RETURN a.uid, b.uid, link.status")
    return {(a, b): status for a, b, status in rows.itertuples(index=False)}
