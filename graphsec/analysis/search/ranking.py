"""The ranking model: a weighted sum of text, social, time and location features in [0, 1]."""

import json
from datetime import datetime
from pathlib import Path

import polars as pl

from graphsec.errors import InputError
from graphsec.text.tokenisation import normalise_texts
from graphsec.utils.files import write_atomically

# The keys are also result columns, and the keys of the weights file.
DEFAULT_WEIGHTS = {
    "bm25": 1.0,
    "words": 2.0,
    "related": 0.3,
    "spread": 0.5,
    "audience": 0.2,
    "recency": 0.2,
    "time": 1.5,
    "place": 1.5,
}
FEATURES = tuple(DEFAULT_WEIGHTS)

# The counts at which `spread` and `audience` saturate at 1.
MAX_FORWARDS, MAX_FOLLOWERS = 10_000, 10_000_000
# The values of x at which `recency`, `time` and `place`, each 1 / (1 + x / scale), equal 0.5.
RECENCY_SCALE_HOURS, TIME_SCALE_HOURS, DISTANCE_SCALE_KM = 7 * 24, 12, 25


def add_features(
    posts: pl.DataFrame,
    term_weights: dict[str, float],
    expansion_weights: dict[str, float],
    target_time: datetime | None,
) -> pl.DataFrame:
    """Return `posts` with a column for each of `FEATURES`. A feature with a null input is 0.

    Args:
        posts: Has the columns text, bm25, forwards, followers, created_at and distance_km.
        term_weights: The weight of each query term, for the feature `words`.
        expansion_weights: The weight of each expansion term, for the feature `related`.
        target_time: The time at which the feature `time` is 1.
    """
    created_at = pl.col("created_at")
    time_offset = created_at - pl.lit(target_time, posts.schema["created_at"])
    offset_hours = time_offset.dt.total_seconds().abs() / 3600
    age_hours = (created_at.max() - created_at).dt.total_seconds() / 3600
    return (
        posts.with_columns(normalised_text=normalise_texts(posts["text"]))
        .with_columns(
            bm25=pl.col("bm25") / pl.col("bm25").max(),
            words=_compute_term_coverage(term_weights),
            related=_compute_term_coverage(expansion_weights),
            spread=_scale_logarithmically("forwards", MAX_FORWARDS),
            audience=_scale_logarithmically("followers", MAX_FOLLOWERS),
            recency=1 / (1 + age_hours / RECENCY_SCALE_HOURS),
            time=1 / (1 + offset_hours / TIME_SCALE_HOURS),
            place=1 / (1 + pl.col("distance_km") / DISTANCE_SCALE_KM),
        )
        .with_columns(pl.col(FEATURES).cast(pl.Float64).fill_null(0))
        .drop("normalised_text")
    )


def compute_score(weights: dict[str, float]) -> pl.Expr:
    return pl.sum_horizontal(pl.col(name) * weight for name, weight in weights.items())


def get_weights_path(workspace: Path) -> Path:
    return workspace / "models" / "search.json"


def read_weights(workspace: Path) -> dict[str, float]:
    """Return `DEFAULT_WEIGHTS`, overridden by the weights file if it exists."""
    path = get_weights_path(workspace)
    if not path.exists():
        return DEFAULT_WEIGHTS
    try:
        weights = DEFAULT_WEIGHTS | json.loads(path.read_text("utf-8"))
        return {name: float(weights[name]) for name in FEATURES}
    except ValueError, TypeError:
        raise InputError(f"{path} does not map features to numbers; fix or delete it.") from None


def write_weights(workspace: Path, weights: dict[str, float]) -> None:
    path = get_weights_path(workspace)
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(json.dumps(weights, indent=2), "utf-8")


def _compute_term_coverage(weights: dict[str, float]) -> pl.Expr:
    """Return the weighted fraction of the terms in `weights` that each text contains."""
    matched_weights = [
        pl.col("normalised_text").str.contains(_build_term_pattern(term)) * weight
        for term, weight in weights.items()
    ]
    return pl.sum_horizontal(pl.lit(0.0), *matched_weights) / (sum(weights.values()) or 1)


def _build_term_pattern(term: str) -> str:
    """Return a regex for `term`, with word boundaries if it is ASCII. Chinese text has none."""
    pattern = pl.escape_regex(term)
    return rf"(^|[^a-z0-9]){pattern}($|[^a-z0-9])" if term.isascii() else pattern


def _scale_logarithmically(column: str, max_value: int) -> pl.Expr:
    return pl.col(column).clip(0, max_value).log1p() / pl.lit(max_value).log1p()
