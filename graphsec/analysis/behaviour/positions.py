"""List the check-ins and geotagged posts of some accounts."""

import polars as pl

from graphsec.options.behaviour import PositionsOptions
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes


def list_positions(store: Store, options: PositionsOptions) -> pl.DataFrame:
    """Return the positions in the order of `options.accounts`, and then chronologically."""
    nodes = pl.Series(
        "node",
        [lookup.resolve_account(store, name).node for name in options.accounts],
        lookup.NODE_DTYPE,
    )
    positions = read_nodes(store, lookup.POSITIONS_QUERY, lookup.POSITIONS_SCHEMA, nodes.unique())
    return (
        nodes.to_frame()
        .with_row_index("index")
        .join(lookup.read_accounts(store, nodes), on="node")
        .join(positions, left_on="node", right_on="account", maintain_order="right")
        .sort("index", "time", nulls_last=True, maintain_order=True)
        .select(
            account=pl.format("{} on {}", pl.coalesce("handle", "id"), "network"),
            source=pl.when("is_checkin").then(pl.lit("check-in")).otherwise(pl.lit("geotag")),
            time="time",
            lat="lat",
            lon="lon",
        )
    )
