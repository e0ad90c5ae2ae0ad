"""Read the share events, find the coordinated pairs of accounts, and store them."""

from collections.abc import Callable
from urllib.parse import urlsplit

import polars as pl

from graphsec import progress
from graphsec.analysis.coordination import cooccurrence
from graphsec.analysis.coordination.share_events import read_share_events
from graphsec.errors import InputError
from graphsec.options.coordination import CoordinationOptions, ObjectKind
from graphsec.store import Store, lookup
from graphsec.store.batches import read_nodes
from graphsec.utils.arrays import find_components

POST_IDS_SCHEMA = {"post": lookup.NODE_DTYPE, "id": pl.String}
# The space-separated names of the kinds, indexed by `kind_mask`.
KIND_NAMES = pl.Series(
    " ".join(kind for bit, kind in enumerate(ObjectKind) if kind_mask >> bit & 1)
    for kind_mask in range(2 ** len(ObjectKind))
)
BY_COLUMN = pl.lit(KIND_NAMES).gather(pl.col("kind_mask")).alias("by")


def find_coordinated_pairs(store: Store, options: CoordinationOptions) -> pl.DataFrame:
    """Return and store the significant pairs, or with `options.all_pairs` only return all pairs.

    `options.accounts` and `options.domain` restrict the returned pairs, but not the stored ones.
    """
    seeds = _find_seed_accounts(store, options)
    if options.all_pairs:
        pairs = _find_all_pairs(_read_sorted_events(store, options), seeds, options.hops)
    else:
        pairs = _detect_significant_pairs(store, options)
        if seeds:
            pairs = _filter_incident_pairs(
                pairs, _expand_accounts(seeds, options.hops, lambda _: pairs)
            )
    if seeds:
        paired_count = len(seeds & {*pairs["a"], *pairs["b"]})
        progress.log_message(
            f"Accounts to start from: {len(seeds):,}. In a pair: {paired_count:,}."
        )
    result = _format_pairs(store, pairs)
    return result if options.all_pairs else result.sort("group", "chance", "id_a", "id_b")


def _find_seed_accounts(store: Store, options: CoordinationOptions) -> set[int]:
    """Return the nodes of `options.accounts`, and of those that linked to `options.domain`."""
    seeds = {lookup.resolve_account(store, account).node for account in options.accounts}
    if (domain := options.domain) is not None:
        host = urlsplit(domain if "//" in domain else f"//{domain}").hostname or ""
        (row,) = store.read_rows(
            "coordination/find_accounts_by_domain", domain=host.removeprefix("www.")
        )
        if not row["node"]:
            raise InputError(f"No account in the graph has linked to {domain!r}.")
        seeds.update(row["node"])
    return seeds


def _read_sorted_events(store: Store, options: CoordinationOptions) -> pl.DataFrame:
    events = read_share_events(store, options.by or tuple(ObjectKind))
    return cooccurrence.sort_events(events, options.window_ms)


def _find_all_pairs(sorted_events: pl.DataFrame, seeds: set[int], hop_count: int) -> pl.DataFrame:
    """Return every co-occurring pair or, if there are `seeds`, those within `hop_count` of them."""

    def find_pairs(accounts: set[int]) -> pl.DataFrame:
        row_mask = sorted_events["account"].is_in(accounts).to_numpy()
        return cooccurrence.aggregate_account_pairs(
            sorted_events, cooccurrence.find_cooccurring_rows(sorted_events, row_mask)
        )

    if seeds:
        return find_pairs(_expand_accounts(seeds, hop_count, find_pairs))
    return cooccurrence.aggregate_account_pairs(
        sorted_events, cooccurrence.find_all_cooccurring_rows(sorted_events)
    )


def _expand_accounts(
    seeds: set[int], hop_count: int, find_pairs: Callable[[set[int]], pl.DataFrame]
) -> set[int]:
    """Return the accounts at a distance below `hop_count` from `seeds`, by breadth-first search.

    `find_pairs(accounts)` must return at least the pairs that are incident to `accounts`.
    """
    visited = frontier = seeds
    for _ in range(hop_count - 1):
        pairs = _filter_incident_pairs(find_pairs(frontier), frontier)
        if not (frontier := {*pairs["a"], *pairs["b"]} - visited):
            break
        visited = visited | frontier
    return visited


def _filter_incident_pairs(pairs: pl.DataFrame, accounts: set[int]) -> pl.DataFrame:
    return pairs.filter(pl.any_horizontal(pl.col("a", "b").is_in(accounts)))


def _detect_significant_pairs(store: Store, options: CoordinationOptions) -> pl.DataFrame:
    """Find the significant pairs, and replace the previous run's edges with them."""
    # Imported here because SciPy is slow to load, and `all_pairs` does not need it.
    from graphsec.analysis.coordination.significance import find_significant_pairs

    parameters = {"by": options.by, "window": options.window, "max_chance": options.max_chance}
    with store.record_run("coordination", parameters) as run:
        pairs = find_significant_pairs(
            _read_sorted_events(store, options), options.window_ms, options.max_chance
        )
        # Cross-posting between one person's accounts is not coordination.
        links = lookup.read_linked_accounts(store)
        links = links.select(a=pl.min_horizontal("a", "b"), b=pl.max_horizontal("a", "b"))
        pairs = _assign_groups(pairs.join(links, on=["a", "b"], how="anti"))
        posts = pl.concat_list("posts_a", "posts_b")
        edges = pairs.select("a", "b", "shared", BY_COLUMN, "chance", "group", posts=posts)
        store.write_until_done("coordination/delete_edges")
        store.write_frame(
            "coordination/create_edges", edges, batch_size=1000, window=options.window, run=run.uid
        )
        run.counts.update(pairs=len(pairs), groups=pairs["group"].n_unique())
    progress.log_message("Significant pairs: {pairs:,}. Groups: {groups:,}.".format(**run.counts))
    if pairs.is_empty():
        progress.log_message("`all_pairs=True` lists every co-occurring pair, significant or not.")
    return pairs


def _assign_groups(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add `group_size`, and `group`: the connected component, from 1 by descending size."""
    members = find_components(pairs).with_columns(
        group_size=pl.len().over("component").cast(pl.Int64)
    )
    members = members.sort(-pl.col("group_size"), "component").select(
        group=pl.col("component").rle_id().cast(pl.Int64) + 1, group_size="group_size", a="node"
    )
    return pairs.join(members, on="a")


def _format_pairs(store: Store, pairs: pl.DataFrame) -> pl.DataFrame:
    """Replace node ids with the ids of accounts and posts.

    Post ids are joined with spaces, because millions of lists are slow to write.
    """
    accounts = lookup.read_accounts(store, pl.concat([pairs["a"], pairs["b"]]))
    post_nodes = pl.concat([pairs["posts_a"], pairs["posts_b"]]).explode().drop_nulls().unique()
    posts = read_nodes(store, "coordination/get_post_ids", POST_IDS_SCHEMA, post_nodes.sort())
    post_id = pl.element().replace_strict(posts["post"], posts["id"], return_dtype=pl.String)
    for side in "ab":
        columns = accounts.select(pl.all().name.suffix(f"_{side}"))
        pairs = pairs.join(columns, left_on=side, right_on=f"node_{side}", maintain_order="left")
    return pairs.select(
        pl.col("^(network|id|handle)_[ab]$"),
        "shared",
        BY_COLUMN,
        pl.col("^(chance|group|group_size)$"),
        pl.col("posts_a", "posts_b").list.eval(post_id).list.join(" "),
    )
