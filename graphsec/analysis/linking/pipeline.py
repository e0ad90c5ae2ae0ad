"""One run of `link`: store the seeds, run a method, check locations and store the result."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from graphsec import progress
from graphsec.analysis.identity_clusters import add_account_names, read_links
from graphsec.analysis.linking.heuristic_seeds import METHOD_SCORES
from graphsec.analysis.linking.links import (
    OUTPUT_COLUMNS,
    orient_links,
    parse_networks,
    record_links,
    select_seed_links,
)
from graphsec.analysis.linking.location_check import CHECK_SCHEMA, LocationChecker
from graphsec.analysis.linking.methods import LinkProblem, is_storable_candidate, run_method
from graphsec.analysis.linking.network_reader import read_accounts
from graphsec.analysis.linking.pair_filters import PAIR_COLUMNS, is_top_ranked
from graphsec.analysis.linking.seeds import select_seeds, validate_seeds
from graphsec.analysis.linking.summary import summarise_run
from graphsec.errors import InputError
from graphsec.options.linking import LinkMethod, LinkOptions
from graphsec.store import Store

if TYPE_CHECKING:
    import pandas as pd

_STATUS = pl.col("status")
_STATUS_ORDER = pl.Enum(["proposed", "candidate", "accepted", "seed"])


@dataclass(frozen=True)
class LinkResult:
    """The pairs of a run, with `OUTPUT_COLUMNS`, and its counts, metrics and notes."""

    table: pl.DataFrame
    summary: dict[str, Any]

    def to_pandas(self) -> pd.DataFrame:
        """Return `table`, with `summary` in its `attrs`."""
        table = self.table.to_pandas()
        table.attrs.update(self.summary)
        return table


def link_networks(
    store: Store,
    a: str,
    b: str,
    options: LinkOptions,
    seed_rows: pl.DataFrame | None,
    seed_source: object,
) -> LinkResult:
    """Propose links between the networks `a` and `b`, replacing those of earlier runs.

    `seed_rows` is a links table, read from `seed_source`. If that is a path, the run records it.
    """
    networks = parse_networks(a, b)
    parameters = {"networks": networks} | asdict(options)
    files = [Path(seed_source)] if isinstance(seed_source, str | os.PathLike) else []
    with store.writer_lock:
        accounts = _read_shuffled_accounts(store, networks, options.seed)
        new_seeds = _prepare_seeds(store, seed_rows, networks, accounts, options)
        with store.record_run("link", parameters, options.seed, files) as run:
            if new_seeds is not None:
                record_links(store, new_seeds)
            reviewed = orient_links(read_links(store), *networks).filter(_STATUS != "proposed")
            seeds = select_seed_links(reviewed)
            excluded_pairs = reviewed.join(seeds, on=PAIR_COLUMNS, how="anti")
            checker = LocationChecker(store, options.rule, seeds) if options.location else None
            result = run_method(
                LinkProblem(store, accounts, seeds, excluded_pairs, checker, options)
            )

            confirmed = reviewed.filter(_STATUS != "rejected").select(
                *PAIR_COLUMNS, "status", "method", score=1.0
            )
            pairs = _check_locations(pl.concat([result.pairs, confirmed], how="diagonal"), checker)
            _store_pairs(store, pairs, result.feature_groups, networks, accounts, run.uid)

            summary = summarise_run(pairs, seeds.height, result, checker, networks[1])
            run.counts.update(summary)
    for note in summary["notes"]:
        progress.log_message(note)
    return LinkResult(_build_table(pairs, networks, accounts, options.candidates), summary)


def _read_shuffled_accounts(
    store: Store, networks: tuple[str, str], random_seed: int
) -> list[pl.DataFrame]:
    """Return each network's accounts in random order, so that equal ids cannot affect a ranking."""
    rng = np.random.default_rng(random_seed)
    frames = [read_accounts(store, network) for network in networks]
    return [frame[rng.permutation(frame.height)] for frame in frames]


def _prepare_seeds(
    store: Store,
    seed_rows: pl.DataFrame | None,
    networks: tuple[str, str],
    accounts: list[pl.DataFrame],
    options: LinkOptions,
) -> pl.DataFrame | None:
    """Validate `seed_rows`, and reduce the confirmed pairs to `options.seed_count`."""
    if seed_rows is None:
        if options.seed_count is not None:
            raise InputError("`seed_count` requires `seeds`, the pairs to select from.")
        return None
    pairs = validate_seeds(seed_rows, networks, accounts)
    if options.seed_count is None:
        return pairs
    nodes = [frame["node"] for frame in accounts]
    seeds = select_seeds(
        store,
        select_seed_links(pairs),
        nodes,
        options.seed_choice,
        options.seed_count,
        options.seed,
    )
    return pl.concat([seeds, pairs.filter(status="rejected")])


def _check_locations(pairs: pl.DataFrame, checker: LocationChecker | None) -> pl.DataFrame:
    """Check every pair except the candidates, and demote contradicted proposals to candidates."""
    links = pairs.filter(_STATUS != "candidate")
    results = checker.check_pairs(links) if checker else pl.DataFrame(schema=CHECK_SCHEMA)
    is_withdrawn = (_STATUS == "proposed") & (pl.col("location_check") == "contradicted")
    return pairs.join(results, on=PAIR_COLUMNS, how="left", maintain_order="left").with_columns(
        status=pl.when(is_withdrawn).then(pl.lit("candidate")).otherwise(_STATUS)
    )


def _store_pairs(
    store: Store,
    pairs: pl.DataFrame,
    feature_groups: list[str],
    networks: tuple[str, str],
    accounts: list[pl.DataFrame],
    run_uid: str,
) -> None:
    """Write `pairs` before deleting earlier proposals, so that an interrupted run loses no link."""
    # Relationships start in the network whose uids, `network:id`, sort first.
    source_side = int(networks[1] + ":" < networks[0] + ":")
    if source_side:
        pairs = pairs.rename({"a": "b", "b": "a"})
    pairs = pairs.sort(PAIR_COLUMNS)
    proposals = pairs.filter(status="proposed")
    candidates = pairs.filter(_STATUS == "candidate", is_storable_candidate())
    checked_links = pairs.filter(_STATUS != "candidate").select(*CHECK_SCHEMA).drop_nulls()
    store.write_frame("linking/merge_proposals", proposals, evidence=feature_groups, run=run_uid)
    store.write_frame("linking/create_candidates", candidates, evidence=feature_groups, run=run_uid)
    store.write_frame("linking/set_location_checks", checked_links)
    store.write_frame(
        "linking/delete_stale_proposals",
        accounts[source_side].select(nodes="node"),
        network=networks[1 - source_side],
        methods=[*map(str, LinkMethod), *METHOD_SCORES],
        run=run_uid,
    )


def _build_table(
    pairs: pl.DataFrame,
    networks: tuple[str, str],
    accounts: list[pl.DataFrame],
    candidate_count: int,
) -> pl.DataFrame:
    """Return the links, and the candidates among each account's top `candidate_count` pairs."""
    names = pl.concat(
        frame.select("node", "id", "handle", network=pl.lit(network))
        for frame, network in zip(accounts, networks, strict=True)
    )
    pairs = pairs.filter((_STATUS != "candidate") | is_top_ranked(candidate_count))
    return (
        add_account_names(pairs, names)
        .with_columns(pl.col("location_check").fill_null("unknown"))
        .sort(_STATUS.cast(_STATUS_ORDER), -pl.col("score"), "id_a", "id_b")
        .select(OUTPUT_COLUMNS)
    )
