"""Pairwise learning to rank: fit the search weights to relevance labels."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import ndcg_score

from graphsec import progress
from graphsec.analysis.search import ranking
from graphsec.analysis.search.pipeline import retrieve_candidates
from graphsec.errors import InputError
from graphsec.options.search import SearchOptions
from graphsec.store import Store

CANDIDATES_PER_CRITERION = 200
MAX_PAIRS_PER_SEARCH = 20_000
L2_PENALTY = 0.02  # for scale, the loss is about 1 per search
FOLD_COUNT = 5
SEARCH_COLUMNS = ("query", "at", "lat", "lon")  # label rows that agree on these form one search
PRIOR_WEIGHTS = np.array(list(ranking.DEFAULT_WEIGHTS.values()))


@dataclass(frozen=True)
class LabelledSearch:
    """The candidates of one search: a row of `features` and a `relevance` for each."""

    features: np.ndarray
    relevance: np.ndarray


@dataclass(frozen=True)
class LearningResult:
    """The learned search weights and their quality.

    Attributes:
        weights: The saved weight of each feature.
        searches: The number of searches that the weights were fitted to.
        default_ndcg: The mean nDCG@10 with the default weights.
        learned_ndcg: The cross-validated mean nDCG@10, or None with only one search.
    """

    weights: dict[str, float]
    searches: int
    default_ndcg: float
    learned_ndcg: float | None

    def __str__(self) -> str:
        weights = ", ".join(f"{name} {weight:.2f}" for name, weight in self.weights.items())
        quality = f"nDCG@10 was {self.default_ndcg:.3f} with the default weights"
        if self.learned_ndcg is not None:
            quality += f", and is {self.learned_ndcg:.3f} on held-out searches"
        return f"Learned from {self.searches:,} searches: {weights}. {quality}."

    def __repr__(self) -> str:
        quality = f"{self.default_ndcg:.3f} default"
        if self.learned_ndcg is not None:
            quality += f", {self.learned_ndcg:.3f} learned"
        return f"<LearningResult of {self.searches:,} searches: nDCG@10 {quality}>"


def learn_weights(store: Store, labels: pl.DataFrame) -> LearningResult:
    """Run each search in `labels`, fit the weights, and save them in the workspace."""
    label_groups = _parse_labels(labels).partition_by(SEARCH_COLUMNS)
    all_searches = [
        _label_candidates(store, rows) for rows in progress.track_items(label_groups, "Searching")
    ]
    searches = [search for search in all_searches if len(set(search.relevance)) > 1]
    if not searches:
        raise InputError(
            "No search finds two posts of different relevance; check the ids, or add more labels."
        )
    if skipped_count := len(all_searches) - len(searches):
        progress.log_message(
            f"Skipped {skipped_count:,} searches that find no two posts of different relevance."
        )
    weights = dict(zip(ranking.FEATURES, fit_weights(searches).round(4).tolist(), strict=True))
    default_ndcg = float(np.mean([compute_ndcg(search, PRIOR_WEIGHTS) for search in searches]))
    result = LearningResult(weights, len(searches), default_ndcg, cross_validate_ndcg(searches))
    with store.record_run("learn-search") as run:
        ranking.write_weights(store.directory, weights)
        run.counts.update(searches=len(searches), weights=weights)
    return result


def fit_weights(searches: list[LabelledSearch]) -> np.ndarray:
    """Fit a pairwise logistic regression, with an L2 penalty towards `PRIOR_WEIGHTS`.

    Each search contributes the mean of log(1 + exp(-w . (x_i - x_j))) over its pairs in which
    post i is more relevant than post j.
    """
    pairs_by_search = [_sample_pair_differences(search) for search in searches]
    differences = np.vstack(pairs_by_search)
    pair_weights = np.concatenate(
        [np.full(len(pairs), 1 / len(pairs)) for pairs in pairs_by_search]
    )

    def compute_loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins, deviation = differences @ weights, weights - PRIOR_WEIGHTS
        loss = pair_weights @ np.logaddexp(0, -margins) + L2_PENALTY / 2 * deviation @ deviation
        return loss, L2_PENALTY * deviation - (pair_weights * expit(-margins)) @ differences

    return minimize(compute_loss_and_gradient, PRIOR_WEIGHTS, jac=True, method="L-BFGS-B").x


def compute_ndcg(search: LabelledSearch, weights: np.ndarray) -> float:
    return ndcg_score([search.relevance], [search.features @ weights], k=10)


def cross_validate_ndcg(searches: list[LabelledSearch]) -> float | None:
    """Return the mean nDCG@10 on held-out searches, or None if there are fewer than two."""
    if len(searches) < 2:
        return None
    scores = []
    for fold in range(min(FOLD_COUNT, len(searches))):
        weights = fit_weights(
            [search for index, search in enumerate(searches) if index % FOLD_COUNT != fold]
        )
        scores += [compute_ndcg(search, weights) for search in searches[fold::FOLD_COUNT]]
    return float(np.mean(scores))


def _sample_pair_differences(search: LabelledSearch) -> np.ndarray:
    """Return x_i - x_j for a sample of the pairs in which post i is more relevant than post j."""
    higher, lower = np.nonzero(search.relevance[:, None] > search.relevance)
    sample = np.random.default_rng(0).permutation(len(higher))[:MAX_PAIRS_PER_SEARCH]
    return search.features[higher[sample]] - search.features[lower[sample]]


def _parse_labels(labels: pl.DataFrame) -> pl.DataFrame:
    if not {"query", "relevance"} <= set(labels.columns):
        raise InputError("Relevance labels need the columns query, network, id and relevance.")
    labels = labels.with_columns(
        pl.col("query").cast(pl.String),
        pl.col("relevance").cast(pl.Float64, strict=False),
        at=pl.col("at") if "at" in labels else None,
    )
    is_valid = pl.col("query").is_not_null() & (pl.col("relevance") >= 0)
    if len(invalid_rows := labels.filter(~is_valid.fill_null(False))):
        raise InputError(
            f"The label for {invalid_rows['id'][0]} needs a query, and a relevance of at least 0."
        )
    return labels


def _label_candidates(store: Store, labels: pl.DataFrame) -> LabelledSearch:
    """Run the one search that `labels` belong to, and join their relevance to its candidates."""
    words, at, lat, lon = labels.select(SEARCH_COLUMNS).row(0)
    options = SearchOptions.parse(words=words, at=at, near=None if lat is None else (lat, lon))
    grades = labels.group_by("network", "id").agg(pl.col("relevance").max())
    candidates, _ = retrieve_candidates(store, options, CANDIDATES_PER_CRITERION)
    candidates = candidates.join(grades, on=["network", "id"], how="left", maintain_order="left")
    # Unlabelled candidates serve as negatives only if the search has no explicit negative.
    if grades["relevance"].min() == 0:
        candidates = candidates.drop_nulls("relevance")
    return LabelledSearch(
        candidates.select(ranking.FEATURES).to_numpy(),
        candidates["relevance"].fill_null(0).to_numpy(),
    )
