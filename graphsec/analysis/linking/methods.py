"""Run either linking method behind one interface: from seeds to scored pairs of node ids."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from graphsec.analysis.identity_clusters import PAIR_SCHEMA
from graphsec.analysis.linking.ego import EgoLinker
from graphsec.analysis.linking.heuristic_seeds import find_heuristic_seeds
from graphsec.analysis.linking.location_check import LocationChecker
from graphsec.analysis.linking.network import IntArray, Network
from graphsec.analysis.linking.network_reader import find_indices, read_network
from graphsec.analysis.linking.pair_filters import (
    PAIR_COLUMNS,
    has_account_in,
    is_mutual_best,
    is_top_ranked,
)
from graphsec.options.linking import LinkMethod, LinkOptions
from graphsec.store import Store

HEURISTIC_SEED_CUTOFF = 20  # heuristic seeds are added if there are fewer seeds
MIN_TRAINING_SEEDS = 8
STORED_CANDIDATE_COUNT = 10  # per account
MIN_STORED_SCORE = 0.005
MIN_EXPLAINED_SCORE = 0.05

SCORED_PAIR_SCHEMA: dict[str, Any] = PAIR_SCHEMA | {
    "status": pl.String,  # proposed or candidate
    "score": pl.Float64,
    "method": pl.String,
    "similarity": pl.Int64,
    "weights": pl.List(pl.Float64),
}


@dataclass(frozen=True)
class LinkProblem:
    """The input of a method. `seeds` and `excluded_pairs` have the node ids `a` and `b`."""

    store: Store
    accounts: list[pl.DataFrame]  # one frame per network
    seeds: pl.DataFrame
    excluded_pairs: pl.DataFrame
    checker: LocationChecker | None
    options: LinkOptions

    def convert_to_indices(self, pairs: pl.DataFrame) -> IntArray:
        """Return pairs of node ids as an (n, 2) array of row indices into `accounts`."""
        sides = zip(PAIR_COLUMNS, self.accounts, strict=True)
        return np.column_stack([find_indices(pairs[side], frame["node"]) for side, frame in sides])

    def convert_to_nodes(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Replace the row indices `a` and `b` of `pairs` with node ids."""
        sides = zip(PAIR_COLUMNS, self.accounts, strict=True)
        return pairs.with_columns(
            frame["node"].gather(pairs[side]).alias(side) for side, frame in sides
        )


@dataclass(frozen=True)
class MethodResult:
    """The output of a method. `feature_groups` names the elements of each pair's `weights`."""

    pairs: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=SCORED_PAIR_SCHEMA))
    feature_groups: list[str] = field(default_factory=list)
    metrics: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def is_storable_candidate() -> pl.Expr:
    """Return whether a pair's score and rank qualify it to be stored as a candidate."""
    return (pl.col("score") >= MIN_STORED_SCORE) & is_top_ranked(STORED_CANDIDATE_COUNT)


def run_method(problem: LinkProblem) -> MethodResult:
    """Run `problem.options.method` from the seeds, and from heuristic seeds if they are few."""
    heuristic_seeds = _propose_heuristic_seeds(problem)
    seeds = pl.concat([problem.seeds.select(PAIR_COLUMNS), heuristic_seeds.select(PAIR_COLUMNS)])
    notes = []
    if heuristic_seeds.height:
        notes.append(
            f"With only {problem.seeds.height} seeds, {heuristic_seeds.height:,} pairs with a"
            " profile link or an equal rare handle are used as heuristic seeds. They are proposals"
            " with assumed scores, so the metrics on held-out seeds are approximate."
        )
    is_ego = problem.options.method == LinkMethod.EGO
    if seeds.height < (1 if is_ego else MIN_TRAINING_SEEDS):
        result = MethodResult()
        notes.append(
            f"Too few seeds: there are {seeds.height}, including profile links and equal rare"
            f" handles. Pass at least {MIN_TRAINING_SEEDS} true pairs in `seeds`."
        )
    elif is_ego:
        result = _run_ego_method(replace(problem, seeds=seeds))
    else:
        # Seeds that were selected by handle would leak their label into the handle features.
        excluded_groups = ["handle"] if "handle" in heuristic_seeds["method"] else []
        result = _run_learned_method(replace(problem, seeds=seeds), excluded_groups)
    pairs = pl.concat([heuristic_seeds, result.pairs])
    return replace(result, pairs=pairs, notes=notes + result.notes)


def _propose_heuristic_seeds(problem: LinkProblem) -> pl.DataFrame:
    if problem.seeds.height >= HEURISTIC_SEED_CUTOFF:
        return pl.DataFrame(schema=SCORED_PAIR_SCHEMA)
    pairs = (
        problem.convert_to_nodes(find_heuristic_seeds(*problem.accounts))
        .filter(~has_account_in(problem.seeds))
        .join(problem.excluded_pairs, on=PAIR_COLUMNS, how="anti", maintain_order="left")
    )
    if problem.options.method == LinkMethod.LEARNED:
        pairs = pairs.filter(pl.col("score") >= (problem.options.threshold or 0))
    if problem.checker:
        contradicted = problem.checker.check_pairs(pairs).filter(location_check="contradicted")
        pairs = pairs.filter(~has_account_in(contradicted))
    return _conform_to_schema(pairs.with_columns(status=pl.lit("proposed")))


def _run_ego_method(problem: LinkProblem) -> MethodResult:
    options, (accounts_a, accounts_b) = problem.options, problem.accounts
    nodes = accounts_a["node"], accounts_b["node"]
    linker = EgoLinker(problem.store, nodes, problem.excluded_pairs, problem.checker)
    if options.threshold is None:
        validation = linker.select_threshold(problem.seeds, options.seed)
    else:
        validation = linker.validate_threshold(problem.seeds, options.threshold, options.seed)
    result = linker.expand_seeds(problem.seeds, validation.threshold)

    # The method yields no probabilities. A link's score is the Laplace-smoothed precision on
    # held-out seeds, and an account's candidates divide the remainder in proportion to similarity.
    true_positives, predicted_count = validation.true_positives, validation.predicted_count
    precision = (true_positives + 1) / (predicted_count + 2)
    similarity = pl.col("similarity")
    account_total = pl.max_horizontal(similarity.sum().over("a"), similarity.sum().over("b"))
    proposals = result.links.with_columns(status=pl.lit("proposed"), score=precision)
    candidates = result.candidates.with_columns(
        status=pl.lit("candidate"),
        score=min(precision, 1 - precision) * similarity / (1 + account_total),
    )
    # Equal scores are ranked by row order, so sort by the shuffled account indices.
    candidates = candidates[np.lexsort(problem.convert_to_indices(candidates).T)]
    candidates = candidates.filter(is_top_ranked(max(options.candidates, STORED_CANDIDATE_COUNT)))
    pairs = pl.concat([proposals, candidates]).with_columns(method=pl.lit("ego"))
    held_out_count = validation.held_out_count
    metrics = {
        "threshold": validation.threshold,
        "hidden_precision": true_positives / predicted_count if predicted_count else None,
        "hidden_recall": true_positives / held_out_count if held_out_count else None,
    }
    return MethodResult(_conform_to_schema(pairs), metrics=metrics)


def _run_learned_method(problem: LinkProblem, excluded_groups: list[str]) -> MethodResult:
    # Numba and torch take seconds to import, and the ego method needs neither.
    from graphsec.analysis.linking.percolation.pair_features import FeatureIndex
    from graphsec.analysis.linking.percolation.rounds import run_percolation

    options, networks = problem.options, _read_networks(problem)
    seeds = problem.convert_to_indices(problem.seeds)
    embeddings = None
    if options.trajectories:
        from graphsec.analysis.linking.trajectories import embed_trajectories

        embeddings = embed_trajectories(networks, options.seed)
    index = FeatureIndex(networks, seeds, excluded_groups, embeddings)
    if index.is_empty:
        note = (
            "No links can be derived from the seeds: the networks have no other kind of evidence"
            " in common, such as follows or names."
        )
        return MethodResult(notes=[note])
    excluded_pairs = problem.convert_to_indices(problem.excluded_pairs)
    result = run_percolation(index, seeds, excluded_pairs, options.seed)

    threshold = options.threshold or result.threshold
    scores = pl.DataFrame(result.scores._asdict()).rename({"probability": "score"})
    is_explained = result.scores.probability >= MIN_EXPLAINED_SCORE
    contributions = result.compute_contributions(result.scores.select_rows(is_explained))
    weights = contributions.select(weights=pl.concat_list(pl.all().cast(pl.Float64).round(2)))
    is_proposed = (pl.col("score") >= threshold) & is_mutual_best("score")
    pairs = (
        pl.concat(
            [scores.filter(is_explained).hstack(weights), scores.filter(~is_explained)],
            how="diagonal",
        )
        .filter(is_top_ranked(options.candidates) | is_storable_candidate())
        .with_columns(
            status=pl.when(is_proposed).then(pl.lit("proposed")).otherwise(pl.lit("candidate")),
            method=pl.lit("learned"),
        )
    )
    precision, recall = result.compute_held_out_metrics(threshold)
    metrics = {
        "threshold": threshold,
        "hidden_precision": precision,
        "hidden_recall": recall,
        "overlap": result.overlap,
        "rounds": result.round_count,
    }
    pairs = _conform_to_schema(problem.convert_to_nodes(pairs))
    return MethodResult(pairs, contributions.columns, metrics)


def _read_networks(problem: LinkProblem) -> tuple[Network, Network]:
    """Read both networks on the first one's clock, or without positions if there is no checker."""
    a, b = (read_network(problem.store, accounts) for accounts in problem.accounts)
    if problem.checker is None:
        return replace(a, positions=a.positions.clear()), replace(b, positions=b.positions.clear())
    corrected_time = pl.col("time") - problem.checker.offset_ms
    return a, replace(
        b,
        positions=b.positions.with_columns(corrected_time),
        post_times=b.post_times.with_columns(corrected_time),
    )


def _conform_to_schema(pairs: pl.DataFrame) -> pl.DataFrame:
    """Cast `pairs` to `SCORED_PAIR_SCHEMA`, with nulls in the missing columns."""
    typed_pairs = pairs.cast(
        {name: dtype for name, dtype in SCORED_PAIR_SCHEMA.items() if name in pairs.columns}
    )
    frames = [pl.DataFrame(schema=SCORED_PAIR_SCHEMA), typed_pairs]
    return pl.concat(frames, how="diagonal").select(*SCORED_PAIR_SCHEMA)
