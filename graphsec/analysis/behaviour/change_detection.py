"""Vertical detection: Bayesian change-point detection on each account's history.

A history is a sequence of sessions, each with a few categorical attributes, such as its time of
day. At each candidate change point, a Bayes factor compares one distribution before and another
after with a single distribution, under a Dirichlet prior centred on the population's frequencies.
The score is the log10 of the mean Bayes factor over the candidates. Without a change, that mean
exceeds t with a probability of at most 1 / t (Markov's inequality), so the threshold is
proportional to the number of histories tested.
"""

import numpy as np
import polars as pl
from scipy.special import gammaln

from graphsec.analysis.behaviour.features import SESSION_TIMEOUT, TIME_OF_DAY
from graphsec.utils.arrays import split_by_key

MIN_SESSIONS = 10
MIN_SEGMENT_LENGTH = 3  # sessions before and after a change point
PRIOR_CONCENTRATION = 3.0
MAX_CATEGORIES = 20  # per attribute; less frequent values are ignored
EXPECTED_FALSE_POSITIVES = 0.05  # per run, if no account changed
DESCRIBED_ATTRIBUTES = 3
EVENTS_PER_CHUNK = 250_000
CHANGES_SCHEMA = {"account": pl.Int64, "vertical_score": pl.Float64, "change": pl.String}

# The attributes of each event type. A value is the phrase that describes it in `change`.
ATTRIBUTES = {
    "posts": {
        "time_of_day": "from " + TIME_OF_DAY,
        "interval": pl.when(pl.col("gap") < pl.duration(hours=6))
        .then(pl.lit("within 6 hours of the last"))
        .when(pl.col("gap").is_not_null())
        .then(pl.lit("after a pause of 6 hours or more")),
        "kind": "of the kind " + pl.col("kind"),
        "link": pl.when("has_link").then(pl.lit("with links")).otherwise(pl.lit("without links")),
        "post_cluster": "about " + pl.col("post_cluster"),
    },
    "visits": {"time_of_day": "from " + TIME_OF_DAY, "category": "to " + pl.col("category")},
}


def detect_changes(posts: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """Return the `vertical_score` of each account that has `MIN_SESSIONS` sessions or more.

    `change` describes the change if the score is significant, and is null otherwise. `posts` must
    have a `post_cluster` column. Posts and visits may cover different periods, so they are scored
    separately, and the higher score is kept.
    """
    scores = pl.concat([_score_histories(posts, "posts"), _score_histories(visits, "visits")])
    threshold = np.log10(max(len(scores), 1) / EXPECTED_FALSE_POSITIVES)
    return (
        scores.sort("vertical_score")
        .unique("account", keep="last")
        .with_columns(pl.when(pl.col("vertical_score") >= threshold).then("change"))
    )


def _score_histories(events: pl.DataFrame, event_type: str) -> pl.DataFrame:
    attributes = {
        name: phrase.cast(pl.Categorical) for name, phrase in ATTRIBUTES[event_type].items()
    }
    chunks = [
        _extract_sessions(chunk).select("account", "time", **attributes)
        for chunk in split_by_key(events.drop("text", strict=False), "account", EVENTS_PER_CHUNK)
    ]
    sessions = pl.concat(chunks)
    priors = {
        name: sessions[name]
        .drop_nulls()
        .value_counts(normalize=True, sort=True)
        .head(MAX_CATEGORIES)
        for name in attributes
    }
    scores = (_find_change_points(chunk, priors, event_type) for chunk in chunks if len(chunk))
    return pl.concat([pl.DataFrame(schema=CHANGES_SCHEMA), *scores])


def _extract_sessions(events: pl.DataFrame) -> pl.DataFrame:
    """Return the first event of each session, because the events of one are not independent."""
    gap = pl.col("gap")
    return (
        events.drop_nulls("time")
        .with_columns(gap=pl.col("time").diff().over("account"))
        .filter(gap.is_null() | (gap > SESSION_TIMEOUT))
        .filter(pl.len().over("account") >= MIN_SESSIONS)
    )


def _find_change_points(
    sessions: pl.DataFrame, priors: dict[str, pl.DataFrame], event_type: str
) -> pl.DataFrame:
    """Return each account's score, and the description of its most probable change point.

    `priors` maps each attribute to its categories and their frequencies in the population.
    """
    attributes = list(priors)
    # Each attribute changes with a prior probability of 1/2, so its factor is (1 + B) / 2.
    log_factors = {
        attribute: np.logaddexp(0, _compute_log_bayes_factors(sessions, attribute, prior))
        - np.log(2)
        for attribute, prior in priors.items()
    }
    index, total = pl.int_range(pl.len()), pl.col("total")
    is_candidate = index.is_between(MIN_SEGMENT_LENGTH, pl.len() - MIN_SEGMENT_LENGTH)
    log_mean_factor = (total - total.max()).exp().mean().log() + total.max()
    change_points = (
        sessions.select("account", "time")
        .with_columns(total=sum(log_factors.values()), **log_factors)
        .filter(is_candidate.over("account"))
        .group_by("account")
        .agg(
            pl.col("time", *attributes).get(total.arg_max()),
            vertical_score=log_mean_factor / np.log(10),
        )
    )
    descriptions = _describe_changes(
        sessions, change_points.filter(pl.col("vertical_score") > 0), attributes, event_type
    )
    return change_points.join(descriptions, on="account", how="left").select(list(CHANGES_SCHEMA))


def _compute_log_bayes_factors(
    sessions: pl.DataFrame, attribute: str, prior: pl.DataFrame
) -> np.ndarray:
    """Return, for each session, the log Bayes factor for a change of `attribute` at that session.

    A segment with counts n_c and pseudocounts a_c has the Dirichlet-multinomial marginal likelihood
    Γ(Σ a_c) / Γ(Σ n_c + Σ a_c) · Π Γ(n_c + a_c) / Γ(a_c).
    """

    def compute_log_ratio(is_counted: pl.Expr, pseudocount: float) -> np.ndarray:
        """Return one Γ term's log ratio between two segments and a single one."""
        indicator = is_counted.fill_null(False).cast(pl.Int64)
        counts = sessions.select(
            before=(indicator.cum_sum() - indicator).over("account"),
            total=indicator.sum().over("account"),
        )
        before, total = counts.to_numpy().T
        two_segments = gammaln(before + pseudocount) + gammaln(total - before + pseudocount)
        return two_segments - gammaln(total + pseudocount) - gammaln(pseudocount)

    value = pl.col(attribute)
    return sum(
        (
            compute_log_ratio(value == category, PRIOR_CONCENTRATION * frequency)
            for category, frequency in prior.rows()
        ),
        start=-compute_log_ratio(value.is_in(prior[attribute].implode()), PRIOR_CONCENTRATION),
    )


def _describe_changes(
    sessions: pl.DataFrame, change_points: pl.DataFrame, attributes: list[str], event_type: str
) -> pl.DataFrame:
    """Return each account's `change`, which covers the attributes with the largest Bayes factors.

    For each attribute, it names the category whose frequency increased most.
    """
    log_factors = change_points.unpivot(
        attributes, index="account", variable_name="attribute", value_name="log_factor"
    )
    is_after = pl.col("time") >= pl.col("change_time")
    counts = pl.col("after", "before")
    percentages = [(100 * pl.col(name)).round().cast(pl.Int64) for name in ("after", "before")]
    phrase = pl.format(f"{event_type} {{}} ({{}}% against {{}}%)", "value", *percentages)
    return (
        sessions.join(change_points.select("account", change_time="time"), on="account")
        .unpivot(attributes, index=["account", "time", "change_time"], variable_name="attribute")
        .drop_nulls()
        .group_by("account", "change_time", "attribute", "value")
        .agg(after=is_after.sum(), before=(~is_after).sum())
        .with_columns(counts / counts.sum().over("account", "attribute").clip(1))
        .sort(pl.col("before") - pl.col("after"), "value")
        .unique(["account", "attribute"], keep="first")
        .join(log_factors.filter(pl.col("log_factor") > 0), on=["account", "attribute"])
        .sort("log_factor", descending=True)
        .group_by("account", "change_time")
        .agg(phrases=phrase.head(DESCRIBED_ATTRIBUTES))
        .select(
            "account",
            change=pl.format(
                "Unlike its own past, since {}: more {}",
                pl.col("change_time").dt.date(),
                pl.col("phrases").list.join("; more "),
            ),
        )
    )
