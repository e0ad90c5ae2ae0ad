"""Describe in text how a cluster, or one value, differs from the other accounts."""

import numpy as np
import polars as pl

from graphsec.analysis.behaviour.features import FRACTION_PREFIX, Features

DESCRIBED_FEATURES = 3
MIN_TAG_DIFFERENCE = 0.25  # between a tag's frequencies inside and outside a cluster


def describe_cluster(features: Features, member_mask: np.ndarray, tags: pl.Series) -> str:
    """Describe the most discriminative tag, and the features with the largest effect sizes.

    The effect size is the difference between the means of members and non-members, in standard
    deviations.
    """
    if member_mask.all():
        return "all accounts"
    scaled = features.scaled
    differences = np.abs(scaled[member_mask].mean(axis=0) - scaled[~member_mask].mean(axis=0))
    phrases = _describe_discriminative_tag(member_mask, tags)
    for column in np.argsort(-differences / scaled.std(axis=0))[:DESCRIBED_FEATURES].tolist():
        values = features.values.to_series(column)
        member_mean = values.filter(member_mask).mean()
        other_mean = values.filter(~member_mask).mean()
        if isinstance(member_mean, float) and isinstance(other_mean, float):
            phrases.append(describe_difference(values.name, member_mean, other_mean))
    return "; ".join(phrases) or "common friends"


def describe_difference(feature_name: str, value: float, baseline: float) -> str:
    """Return a phrase such as "higher share of reposts (66% against 8%)"."""
    direction = "higher" if value > baseline else "lower"
    numbers = " against ".join(_format_value(feature_name, number) for number in (value, baseline))
    return f"{direction} {feature_name} ({numbers})"


def _format_value(feature_name: str, value: float) -> str:
    if feature_name.startswith(FRACTION_PREFIX):
        return f"{value:.0%}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _describe_discriminative_tag(member_mask: np.ndarray, tags: pl.Series) -> list[str]:
    """Return one phrase, or none if no tag's difference exceeds `MIN_TAG_DIFFERENCE`."""
    is_member = pl.col("is_member")
    difference = pl.col("member_frequency") - pl.col("other_frequency")
    frequencies = (
        pl.DataFrame({"is_member": member_mask, "tag": tags})
        .explode("tag")
        .drop_nulls()
        .group_by("tag")
        .agg(
            member_frequency=is_member.sum() / member_mask.sum(),
            other_frequency=(~is_member).sum() / (~member_mask).sum(),
        )
        .filter(difference > MIN_TAG_DIFFERENCE)
        .sort(-difference, "tag")
    )
    return [
        f"tagged '{tag}' ({member_frequency:.0%} against {other_frequency:.0%})"
        for tag, member_frequency, other_frequency in frequencies.head(1).rows()
    ]
