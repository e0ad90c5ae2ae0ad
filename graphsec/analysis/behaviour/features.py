"""Compute behaviour features. A feature's name is also its column name and its description."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphsec.analysis.behaviour.account_data import AccountData
from graphsec.analysis.behaviour.tfidf import TermStatistics
from graphsec.options.behaviour import FeatureFamily

SESSION_TIMEOUT = pl.duration(minutes=30)  # a longer gap between two events ends a session
MAX_CATEGORIES = 20
MAX_TERMS = 10
KM_PER_DEGREE = 111.2

# The prefix of a feature's name determines how it is scaled, scored and formatted.
FRACTION_PREFIX = "share of "
TERM_PREFIX = "weight of the term "
LOG_SCALED_PREFIXES = ("dwell time ", "gap ", "number of ", "account age ", "distance ")

HOUR_BINS = [f"{hour:02}:00 to {hour + 4:02}:00 UTC" for hour in range(0, 24, 4)]
TIME_OF_DAY = (pl.col("time").dt.hour() // 4).replace_strict(range(len(HOUR_BINS)), HOUR_BINS)


@dataclass(frozen=True)
class Features:
    """Three tables, each with one row per account and one column per feature.

    Attributes:
        values: The raw values, with null for a missing one.
        scaled: The values scaled to [0, 1], with the mean imputed for a missing one.
        event_counts: The number of events from which each value was computed; 0 if it is missing.
    """

    values: pl.DataFrame
    scaled: np.ndarray
    event_counts: np.ndarray


def compute_features(
    data: AccountData, term_statistics: TermStatistics, families: Collection[FeatureFamily]
) -> Features:
    """Return the features of `families` that are not constant, in the order of `data.profiles`."""
    accounts = data.profiles.select("account")
    tables = (
        accounts.join(table, on="account", how="left", maintain_order="left")
        for family in FeatureFamily
        if family in families
        for table in _compute_family(family, data, term_statistics)
    )
    values, scaled, event_counts = [], [], []
    for table in tables:
        counts = table["event_count"].fill_null(0).cast(pl.Float32).to_numpy()
        for column in table.drop("account", "event_count").cast(pl.Float64).fill_nan(None):
            if column.drop_nulls().round(9).n_unique() > 1:
                values.append(column)
                scaled.append(_scale_feature(column, counts))
                event_counts.append(np.where(column.is_null(), 0, counts))
    empty = np.empty((len(accounts), 0), np.float32)
    return Features(
        pl.DataFrame(values),
        np.column_stack([empty, *scaled]),
        np.column_stack([empty, *event_counts]),
    )


def _compute_family(
    family: FeatureFamily, data: AccountData, term_statistics: TermStatistics
) -> list[pl.DataFrame]:
    """Return tables with the columns `account` and `event_count`, and one for each feature."""
    match family:
        case FeatureFamily.VISITS:
            return [_compute_visit_features(data.visits)]
        case FeatureFamily.TERMS:
            return [_compute_term_features(term_statistics)]
        case FeatureFamily.RHYTHM:
            return [_compute_time_features(data), _compute_post_features(data.posts)]
        case FeatureFamily.PROFILE:
            return [_compute_profile_features(data.profiles)]
        case FeatureFamily.PLACE:
            return [_compute_location_features(data.positions)]


def _scale_feature(column: pl.Series, event_counts: np.ndarray) -> np.ndarray:
    """Shrink each value towards the mean by 1 / (n + 1) for n events, then min-max scale."""
    is_log_scaled = column.name.startswith(LOG_SCALED_PREFIXES)
    values = (column.clip(0).log1p() if is_log_scaled else column).to_numpy()
    weights = 1 - 1 / (event_counts + 1)
    centred = np.nan_to_num((values - np.nanmean(values)) * weights)
    return ((centred - centred.min()) / (np.ptp(centred) or 1)).astype(np.float32)


def _compute_visit_features(visits: pl.DataFrame) -> pl.DataFrame:
    """Return each category's fraction of visits, and its mean gap to the session's next visit."""
    gap = pl.col("time").shift(-1).over("account") - pl.col("time")
    dwell_time = pl.when(gap <= SESSION_TIMEOUT).then(gap.dt.total_seconds())
    columns = {}
    for category in _find_most_frequent(visits["category"], MAX_CATEGORIES):
        is_category = pl.col("category") == category
        columns[f"{FRACTION_PREFIX}visits to {category}"] = is_category.mean()
        columns[f"dwell time on {category} in seconds"] = (
            pl.col("dwell_time").filter(is_category).mean()
        )
    return _aggregate_by_account(visits.with_columns(dwell_time=dwell_time), columns)


def _compute_term_features(term_statistics: TermStatistics) -> pl.DataFrame:
    """Return frequent terms' weights, the similarity to the centroid, and the sentence weight."""
    weight = pl.col("weight")
    weights = term_statistics.weights.with_columns(
        centroid_weight=weight.sum().over("term") / pl.col("account").n_unique()
    )
    columns = {
        f"{TERM_PREFIX}'{term}'": weight.filter(pl.col("term") == term).sum()
        for term in _find_most_frequent(weights["term"], MAX_TERMS)
    }
    columns["likeness to everyone's wording"] = (weight * pl.col("centroid_weight")).sum()
    sentence_features = term_statistics.summaries.select(
        "account",
        pl.col("sentence_count").alias("event_count"),
        pl.col("sentence_weight").alias("mean sentence weight"),
    )
    term_features = _aggregate_by_account(weights, columns).drop("event_count")
    return sentence_features.join(term_features, on="account")


def _compute_time_features(data: AccountData) -> pl.DataFrame:
    events = pl.concat(table.select("account", "time") for table in (data.posts, data.visits))
    columns = {
        f"{FRACTION_PREFIX}activity from {hour_bin}": (pl.col("hour_bin") == hour_bin).mean()
        for hour_bin in HOUR_BINS
    }
    columns[f"{FRACTION_PREFIX}activity at weekends"] = (pl.col("time").dt.weekday() > 5).mean()
    return _aggregate_by_account(events.drop_nulls().with_columns(hour_bin=TIME_OF_DAY), columns)


def _compute_post_features(posts: pl.DataFrame) -> pl.DataFrame:
    time, gap = pl.col("time"), pl.col("gap")
    return _aggregate_by_account(
        posts.with_columns(gap=time.diff().over("account").dt.total_seconds()),
        {
            "number of posts per active day": time.count() / time.dt.date().drop_nulls().n_unique(),
            "gap between posts in seconds": gap.median(),
            # -1 for periodic posting, 0 for a Poisson process, and at most 1 (Goh and Barabási).
            "burstiness": (gap.std() - gap.mean()) / (gap.std() + gap.mean()),
            f"{FRACTION_PREFIX}reposts": (pl.col("kind") == "repost").mean(),
            f"{FRACTION_PREFIX}replies": (pl.col("kind") == "reply").mean(),
            f"{FRACTION_PREFIX}posts with links": pl.col("has_link").mean(),
        },
    )


def _compute_profile_features(profiles: pl.DataFrame) -> pl.DataFrame:
    created_at = pl.col("created_at")
    return profiles.select(
        "account",
        pl.lit(np.inf).alias("event_count"),  # these values are exact, and must not shrink
        pl.col("followers").alias("number of followers"),
        pl.col("following").alias("number of accounts followed"),
        pl.col("posts").alias("number of posts ever"),
        (created_at.max() - created_at).dt.total_days().alias("account age in days"),
    )


def _compute_location_features(positions: pl.DataFrame) -> pl.DataFrame:
    """Return the median position, and the mean equirectangular distance from it."""
    lat, lon = pl.col("lat"), pl.col("lon")
    east_offset = ((lon - lon.median() + 180) % 360 - 180) * lat.radians().cos()
    distance = KM_PER_DEGREE * ((lat - lat.median()) ** 2 + east_offset**2).sqrt()
    return _aggregate_by_account(
        positions,
        {
            "latitude": lat.median(),
            "longitude": lon.median(),
            "distance from the usual place in km": distance.mean(),
        },
    )


def _aggregate_by_account(events: pl.DataFrame, columns: dict[str, pl.Expr]) -> pl.DataFrame:
    return events.group_by("account").agg(event_count=pl.len(), **columns)


def _find_most_frequent(values: pl.Series, limit: int) -> pl.Series:
    """Return up to `limit` distinct values, by descending count and then by value."""
    counts = values.value_counts().sort(["count", values.name], descending=[True, False])
    return counts[values.name].head(limit)
