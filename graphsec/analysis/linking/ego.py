"""The iterative ego-network method, with location verification (doi:10.23967/j.rimni.2019.12.001).

    similarity(a, b) = |{links (u, v): u ∈ N(a), v ∈ N(b)}| + 2 · min(co-occurrences(a, b), 3)

A pair is linked if its similarity reaches the threshold and is the strict maximum of both accounts,
unless their positions contradict it. Neo4j counts common neighbours and checks positions. This
module accumulates the counts, so that a round expands only the links of the previous round.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from graphsec import progress
from graphsec.analysis.identity_clusters import PAIR_SCHEMA
from graphsec.analysis.linking.location_check import CHECK_SCHEMA, LocationChecker
from graphsec.analysis.linking.network_reader import find_indices, read_degrees
from graphsec.analysis.linking.pair_filters import PAIR_COLUMNS, has_account_in, is_mutual_best
from graphsec.store import Store

COOCCURRENCE_WEIGHT = 2
MAX_COOCCURRENCES = 3
THRESHOLDS = (8, 5, 3, 2, 1)
DEFAULT_THRESHOLD = 3  # used with fewer than MIN_VALIDATION_SEEDS seeds
MIN_VALIDATION_SEEDS = 9
FOLD_COUNT = 3
TARGET_HELD_OUT_COUNT = 100
PAIRS_PER_QUERY = 1_000_000
MAX_NEIGHBOUR_PAIRS = 5_000_000  # a link with a larger product of degrees is not expanded

SIMILARITY_SCHEMA = PAIR_SCHEMA | {"similarity": pl.Int64}
_SIMILARITY = pl.col("similarity")


@dataclass(frozen=True)
class EgoResult:
    """The new links and the remaining candidate pairs, both as `SIMILARITY_SCHEMA` rows."""

    links: pl.DataFrame
    candidates: pl.DataFrame


@dataclass(frozen=True)
class ValidationResult:
    """The counts of one threshold on held-out seeds."""

    threshold: float
    true_positives: int = 0
    false_positives: int = 0
    held_out_count: int = 0

    @property
    def predicted_count(self) -> int:
        return self.true_positives + self.false_positives

    @property
    def f1(self) -> float:
        return 2 * self.true_positives / max(self.predicted_count + self.held_out_count, 1)


class EgoLinker:
    """The ego method on two networks' `nodes`. `excluded_pairs` are never linked."""

    def __init__(
        self,
        store: Store,
        nodes: tuple[pl.Series, pl.Series],
        excluded_pairs: pl.DataFrame,
        checker: LocationChecker | None,
    ) -> None:
        self._store, self._checker = store, checker
        self._excluded_pairs = excluded_pairs.select(PAIR_COLUMNS)
        self._nodes = pl.concat(nodes)
        self._degrees = read_degrees(store, self._nodes)
        self._checked_pairs = pl.DataFrame(schema=CHECK_SCHEMA)
        self._location_scores = pl.DataFrame(schema=SIMILARITY_SCHEMA)
        if checker:
            self._check_locations(checker.find_colocated_pairs(*nodes))
            score = COOCCURRENCE_WEIGHT * pl.col("meetings").clip(upper_bound=MAX_COOCCURRENCES)
            colocated_pairs = self._checked_pairs.filter(location_check="confirmed")
            self._location_scores = colocated_pairs.select(*PAIR_COLUMNS, similarity=score)

    def expand_seeds(self, seeds: pl.DataFrame, threshold: float) -> EgoResult:
        """Add links in rounds, starting from `seeds`, until a round adds none."""
        all_links = new_links = seeds.select(PAIR_COLUMNS)
        totals = self._location_scores
        links_by_round = []
        while True:
            increments = self._count_common_neighbours(new_links, all_links)
            totals = _add_similarities(totals.filter(~has_account_in(new_links)), increments)
            links_by_round.append(self._select_links(totals.filter(threshold <= _SIMILARITY)))
            new_links = links_by_round[-1].select(PAIR_COLUMNS)
            if new_links.is_empty():
                return EgoResult(pl.concat(links_by_round), self._drop_excluded_pairs(totals))
            all_links = pl.concat([all_links, new_links])

    def validate_threshold(
        self, seeds: pl.DataFrame, threshold: float, random_seed: int
    ) -> ValidationResult:
        """Cross-validate `threshold`, stopping after `TARGET_HELD_OUT_COUNT` held-out seeds."""
        folds = np.random.default_rng(random_seed).permutation(seeds.height) % FOLD_COUNT
        true_positives = predicted_count = held_out_count = 0
        for fold in range(FOLD_COUNT):
            held_out = seeds.filter(folds == fold)
            links = self.expand_seeds(seeds.filter(folds != fold), threshold).links
            true_positives += links.join(held_out, on=PAIR_COLUMNS, how="semi").height
            predicted_count += links.filter(has_account_in(held_out)).height
            held_out_count += held_out.height
            if held_out_count >= TARGET_HELD_OUT_COUNT:
                break
        false_positives = predicted_count - true_positives
        return ValidationResult(threshold, true_positives, false_positives, held_out_count)

    def select_threshold(self, seeds: pl.DataFrame, random_seed: int) -> ValidationResult:
        """Validate `THRESHOLDS` in order until F1 falls by 5%, and return the best result."""
        if seeds.height < MIN_VALIDATION_SEEDS:
            return ValidationResult(DEFAULT_THRESHOLD)
        results: list[ValidationResult] = []
        for threshold in progress.track_items(THRESHOLDS, "Selecting a threshold"):
            results.append(self.validate_threshold(seeds, threshold, random_seed))
            if len(results) > 1 and results[-1].f1 < 0.95 * results[-2].f1:
                break
        return max(results, key=lambda result: (result.f1, result.threshold == DEFAULT_THRESHOLD))

    def _count_common_neighbours(
        self, new_links: pl.DataFrame, all_links: pl.DataFrame
    ) -> pl.DataFrame:
        """Return the similarity that `new_links` add to the pairs of accounts not yet linked."""
        degree_a, degree_b = (pl.col(side).replace_strict(*self._degrees) for side in PAIR_COLUMNS)
        batches = (
            new_links.with_columns(pair_count=degree_a * degree_b)
            .filter(pl.col("pair_count").is_between(1, MAX_NEIGHBOUR_PAIRS))
            .with_columns(batch=pl.col("pair_count").cum_sum() // PAIRS_PER_QUERY)
            .partition_by("batch")
        )
        linked_nodes = [*all_links["a"], *all_links["b"]]
        counts = [
            self._store.read_columns(
                "linking/count_common_neighbours",
                SIMILARITY_SCHEMA,
                a=batch["a"].to_list(),
                b=batch["b"].to_list(),
                linked_nodes=linked_nodes,
            )
            for batch in batches
        ]
        return pl.concat([pl.DataFrame(schema=SIMILARITY_SCHEMA), *counts])

    def _select_links(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return the mutual best of `pairs`, after dropping excluded and contradicted pairs."""
        pairs, limit = self._drop_excluded_pairs(pairs), 2
        while self._checker and self._check_locations(self._select_pairs_to_check(pairs, limit)):
            pairs, limit = self._drop_excluded_pairs(pairs), 2 * limit
        return pairs.filter(is_mutual_best("similarity"))

    def _select_pairs_to_check(self, pairs: pl.DataFrame, limit: int) -> pl.DataFrame:
        """Return up to `limit` unchecked pairs per account, among those at its maximum similarity.

        Once two such pairs have passed the check, the account has no strict maximum, so its other
        pairs of equal similarity, which can number thousands, are not checked.
        """
        checked_pairs = self._checked_pairs.select(*PAIR_COLUMNS, is_checked=True)
        is_checked = pl.col("is_checked")
        selections = []
        for side in PAIR_COLUMNS:
            unchecked_pairs = (
                pairs.filter(_SIMILARITY.max().over(side) == _SIMILARITY)
                .join(checked_pairs, on=PAIR_COLUMNS, how="left")
                .filter(is_checked.is_null(), is_checked.count().over(side) < 2)
            )
            # Sorting by account index makes the selection deterministic.
            sort_keys = [find_indices(unchecked_pairs[name], self._nodes) for name in PAIR_COLUMNS]
            is_within_limit = pl.int_range(pl.len()).over(side) < limit
            selections.append(unchecked_pairs.sort(sort_keys).filter(is_within_limit))
        return pl.concat(selections).select(PAIR_COLUMNS).unique()

    def _drop_excluded_pairs(self, pairs: pl.DataFrame) -> pl.DataFrame:
        contradicted_pairs = self._checked_pairs.filter(location_check="contradicted")
        excluded_pairs = pl.concat([self._excluded_pairs, contradicted_pairs.select(PAIR_COLUMNS)])
        return pairs.join(excluded_pairs, on=PAIR_COLUMNS, how="anti")

    def _check_locations(self, pairs: pl.DataFrame) -> bool:
        """Check `pairs`, cache the results, and return whether any pair is contradicted."""
        assert self._checker is not None
        results = self._checker.check_pairs(pairs)
        self._checked_pairs = pl.concat([self._checked_pairs, results])
        return "contradicted" in results["location_check"]


def _add_similarities(totals: pl.DataFrame, increments: pl.DataFrame) -> pl.DataFrame:
    """Return the sum by pair. For speed, only the accounts in `increments` are aggregated again."""
    is_affected = totals.select(
        pl.all_horizontal(
            pl.col(side).is_in(increments[side].unique().implode()) for side in PAIR_COLUMNS
        )
    ).to_series()
    affected_rows = pl.concat([totals.filter(is_affected), increments])
    sums = affected_rows.group_by(PAIR_COLUMNS).agg(_SIMILARITY.sum())
    return pl.concat([totals.filter(~is_affected), sums])
