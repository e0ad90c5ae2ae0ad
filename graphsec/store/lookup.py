"""Resolve the names of accounts and posts to nodes, and run the reads that analyses share."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Literal, NamedTuple

import polars as pl

from graphsec.errors import InputError
from graphsec.schema.tables import BOOLEAN, NUMBER, TIME
from graphsec.store.batches import read_nodes
from graphsec.store.client import Store

type EntityType = Literal["account", "post"]

NODE_DTYPE = pl.Int64()
ACCOUNT_SCHEMA = {"node": NODE_DTYPE, "network": pl.String, "id": pl.String, "handle": pl.String}

POSITIONS_SCHEMA = {
    "account": NODE_DTYPE,
    "is_checkin": BOOLEAN,
    "time": TIME,
    "lat": NUMBER,
    "lon": NUMBER,
}
POSITIONS_QUERY = "store/lookup/get_positions"


class NodeKey(NamedTuple):
    """A node's stable `uid`, and its integer id for the columnar queries."""

    uid: str
    node: int


def resolve_post(store: Store, name: str) -> NodeKey:
    """Return the post whose uid (`network:id`) is `name`, or else the only one with that id."""
    name = str(name)
    matches = _find_by_uids(store, "post", [name]) or _find_by_id(store, "post", name)
    return _get_only_match(matches, "post", name, "its id, or network:id")


def resolve_account(store: Store, name: str, *, is_strict: bool = False) -> NodeKey:
    """Return the account whose uid (`network:id`), or else id, or else handle is `name`.

    A uid or an id is an index lookup. A handle, with or without "@", needs a scan of all accounts.
    With `is_strict`, an id does not take precedence: it is ambiguous if it is another's handle.

    Raises:
        InputError: No account matches, or several do.
    """
    name = str(name)
    matches = _find_by_uids(store, "account", [name])
    if not matches:
        matches = _find_by_id(store, "account", name)
        if is_strict or not matches:
            rows = store.read_rows("store/lookup/find_accounts_by_handle", handle=name)
            matches |= {NodeKey(**row) for row in rows}
    return _get_only_match(matches, "account", name, "its id, its handle, or network:id")


def _find_by_uids(store: Store, entity_type: EntityType, uids: list[str]) -> set[NodeKey]:
    rows = store.read_rows(f"store/lookup/find_{entity_type}s_by_uid", uids=uids)
    return {NodeKey(**row) for row in rows}


def _find_by_id(store: Store, entity_type: EntityType, id: str) -> set[NodeKey]:
    uids = [f"{network}:{id}" for network in _iter_networks(store, entity_type)]
    return _find_by_uids(store, entity_type, uids)


def _get_only_match(
    matches: set[NodeKey], entity_type: EntityType, name: str, valid_forms: str
) -> NodeKey:
    if not matches:
        raise InputError(f"The graph has no {entity_type} {name!r}; pass {valid_forms}.")
    if len(matches) > 1:
        uids = " or ".join(sorted(match.uid for match in matches))
        raise InputError(f"Several {entity_type}s match {name!r}; name it as {uids}.")
    return matches.pop()


def _iter_networks(store: Store, entity_type: EntityType) -> Iterator[str]:
    """Yield each network with a skip scan of the uid index, which reads one node per network."""
    lower_bound = ""
    query_name = f"store/lookup/get_next_{entity_type}_network"
    while rows := store.read_rows(query_name, lower_bound=lower_bound):
        yield rows[0]["network"]
        lower_bound = rows[0]["network"] + ";"  # ";" is the code point after ":"


def list_networks(store: Store) -> list[str]:
    return sorted({*_iter_networks(store, "account"), *_iter_networks(store, "post")})


def check_filter_values(store: Store, event: str | None, network: str | None = None) -> None:
    """Raise an `InputError` if the graph lacks `event` or `network`.

    This scans all posts, so call it only after a filter has matched nothing.
    """
    if network is not None:
        _check_value("network", network, list_networks(store))
    if event is not None:
        events = [row["event"] for row in store.read_rows("store/lookup/list_events")]
        _check_value("event", event, events)


def _check_value(name: str, value: str, stored_values: list[str]) -> None:
    if value not in stored_values:
        nearest_values = ", ".join(get_close_matches(value, stored_values, n=5, cutoff=0))
        hint = f"the nearest are {nearest_values}" if stored_values else "it has none at all"
        raise InputError(f"The graph has no {name} {value!r}; {hint}.")


def read_post_nodes(store: Store) -> pl.Series:
    """Return the node id of every post."""
    return store.read_columns("store/lookup/get_post_nodes", {"node": NODE_DTYPE})["node"]


def read_accounts(store: Store, nodes: pl.Series) -> pl.DataFrame:
    """Return the `ACCOUNT` columns for each distinct account in `nodes`, sorted by node id."""
    distinct_nodes = nodes.drop_nulls().unique().sort()
    return read_nodes(store, "store/lookup/get_accounts", ACCOUNT_SCHEMA, distinct_nodes)


def read_linked_accounts(store: Store) -> pl.DataFrame:
    """Return the nodes `a` and `b`, `status` and `score` of each link that is not rejected."""
    schema = {"a": NODE_DTYPE, "b": NODE_DTYPE, "status": pl.String, "score": pl.Float64}
    return store.read_columns("store/lookup/get_linked_accounts", schema)
