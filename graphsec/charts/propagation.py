"""Charts of propagation: tree metrics, spreaders, and post counts over time."""

from itertools import cycle
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from graphsec.charts.style import (
    BLUE,
    GREY,
    MAX_ROWS,
    ORANGE,
    PALETTE,
    RED,
    Chart,
    apply_style,
    encode_utc_axis,
    format_timestamps,
    require_rows,
    truncate_texts,
)

if TYPE_CHECKING:
    from graphsec.analysis.tracing.pipeline import Trace

CURVE_POINT_COUNT = 300
MAX_SPREADERS = 20
MAX_TOPICS = 40
NO_LABEL = "no label"
MINUTE, HOUR, DAY = 60, 3_600, 86_400
DURATION_TICKS = {
    0: "0",
    MINUTE: "1 min",
    10 * MINUTE: "10 min",
    HOUR: "1 h",
    6 * HOUR: "6 h",
    DAY: "1 day",
    7 * DAY: "1 week",
    30 * DAY: "30 days",
    365 * DAY: "1 year",
}


def cascades(trees: pd.DataFrame) -> Chart:
    """Draw each tree's structural virality against its size, or one tree's posts per level."""
    require_rows(trees, "trees")
    if "level" in trees:
        return _draw_levels(trees)
    trees = trees[trees["size"] > 1]
    require_rows(trees, "trees of two posts or more")
    # Sampling in order of size preserves the size distribution.
    sample = _downsample_rows(trees.sort_values("size"), MAX_ROWS)
    points = sample[["size", "depth"]].assign(
        uid=sample["network"] + ":" + sample["root"],
        virality=sample["structural_virality"].round(2),
        label=sample["rumour_label"].fillna(NO_LABEL),
    )
    labels = sorted(set(points["label"]), key=lambda label: (label == NO_LABEL, label))
    colours = [
        GREY if label == NO_LABEL else colour for label, colour in zip(labels, cycle(PALETTE))
    ]
    label_colour = alt.Color("label:N", title=None).scale(domain=labels, range=colours)
    log_scale = alt.Scale(type="log", nice=False, padding=12)
    chart = (
        alt.Chart(points)
        .mark_circle(size=36 if len(points) < 1_000 else 18, opacity=0.55)
        .encode(
            x=alt.X("size:Q", title="Posts", scale=log_scale, axis=alt.Axis(tickCount=4)),
            y=alt.Y("virality:Q", title="Structural virality", scale=log_scale),
            color=alt.value(BLUE) if labels == [NO_LABEL] else label_colour,
            tooltip=[alt.Tooltip("uid:N", title="root"), "size:Q", "depth:Q", "virality:Q"],
        )
    )
    subtitle = "Structural virality is low for broadcasts, and high for long chains."
    if len(sample) < len(trees):
        subtitle += f" {len(sample):,} of {len(trees):,} trees."
    return apply_style(chart, "Size and shape", subtitle)


def _draw_levels(levels: pd.DataFrame) -> Chart:
    chart = (
        alt.Chart(levels[["level", "breadth"]].head(MAX_ROWS))
        .mark_bar()
        .encode(
            x=alt.X("level:O", title="Steps from the root").axis(labelAngle=0, labelOverlap=True),
            y=alt.Y("breadth:Q", title="Posts", axis=alt.Axis(tickMinStep=1)),
            tooltip=["level:Q", "breadth:Q"],
        )
    )
    return apply_style(chart, "Posts on each level")


def growth(timeline: pd.DataFrame) -> Chart:
    """Draw one tree's size, reach and maximum breadth against the time, on a symlog scale."""
    require_rows(timeline, "dated posts")
    # Sample evenly both in log time and by row, to preserve both long tails and bursts.
    log_time = np.log1p(timeline["seconds"] / MINUTE)
    time_bins = (log_time / max(log_time.max(), 1) * CURVE_POINT_COUNT).round()
    row_sample = _downsample_rows(timeline, CURVE_POINT_COUNT)
    sample = timeline[~time_bins.duplicated(keep="last") | timeline.index.isin(row_sample.index)]
    series_names = {"size": "posts", "reach": "accounts", "max_breadth": "widest level"}
    points = (
        sample.assign(time=format_timestamps(sample["time"]))
        .rename(columns=series_names)
        .melt(["seconds", "time", "depth"], list(series_names.values()), "measure", "count")
    )
    max_seconds = timeline["seconds"].max()
    ticks = {seconds: label for seconds, label in DURATION_TICKS.items() if seconds <= max_seconds}
    axis = alt.Axis(values=list(ticks), labelExpr=f"{ticks}[datum.value]")
    scale = alt.Scale(type="symlog", constant=MINUTE, nice=False)
    chart = (
        alt.Chart(points)
        .mark_line(interpolate="step-after", point={"opacity": int(len(timeline) == 1)})
        .encode(
            x=alt.X("seconds:Q", title="Since the root", scale=scale, axis=axis),
            y=alt.Y("count:Q", title=None, axis=alt.Axis(tickMinStep=1)),
            color=alt.Color("measure:N", title=None, sort=list(series_names.values())),
            tooltip=["time:N", "measure:N", "count:Q", "depth:Q"],
        )
    )
    return apply_style(chart, "Growth")


def spreaders(ranking: pd.DataFrame) -> Chart:
    """Draw the `started` and `relayed` counts of the first `MAX_SPREADERS` rows as stacked bars."""
    require_rows(ranking, "spreaders")
    top_rows = ranking.head(MAX_SPREADERS)
    is_by_person = "accounts" in top_rows
    key = top_rows["accounts"] if is_by_person else top_rows["network"] + ":" + top_rows["id"]
    handle = top_rows["handles" if is_by_person else "handle"].replace("", None).fillna(key)
    bars = top_rows.assign(account=handle.mask(handle.duplicated(keep=False), handle + " " + key))
    chart = (
        alt.Chart(bars.melt("account", ["started", "relayed"], "role", "count"))
        .mark_bar()
        .encode(
            x=alt.X("count:Q", title="Descendant posts by other accounts"),
            y=alt.Y("account:N", title=None, sort=None),
            color=alt.Color("role:N", title=None).scale(
                domain=["started", "relayed"], range=[BLUE, ORANGE]
            ),
            tooltip=["account:N", "role:N", "count:Q"],
        )
    )
    return apply_style(chart, "Top spreaders", height=20 * len(top_rows))


def trace(story: Trace) -> Chart:
    """Draw the cumulative post count of `story` on each network, from its first post there."""
    require_rows(story.timeline, "dated posts")
    networks = story.timeline.groupby("network")
    max_rows = MAX_ROWS // len(networks) - 1
    points = pd.concat(_downsample_rows(rows, max_rows) for _, rows in networks)
    origins = points.drop_duplicates("network").assign(posts=0, total=0)
    points = pd.concat([origins, points])
    chart = (
        alt.Chart(points.assign(timestamp=format_timestamps(points["time"])))
        .mark_line(interpolate="step-after", point={"size": 24})
        .encode(
            x=encode_utc_axis("time"),
            y=alt.Y("total:Q", title="Cumulative posts", axis=alt.Axis(tickMinStep=1)),
            color=alt.Color("network:N", title=None),
            order="total:Q",
            tooltip=["network:N", "timestamp:N", "posts:Q", "total:Q"],
        )
    )
    return apply_style(chart, "The story on each network")


def trends(counts: pd.DataFrame) -> Chart:
    """Draw a row of circles for each topic. A circle's area encodes the posts in its period."""
    require_rows(counts, "topics")
    prefix = counts["topic"].map(lambda topic: "" if pd.isna(topic) else f"{topic:.0f}. ")
    counts = counts.assign(
        topic=prefix.astype(str) + truncate_texts(counts["name"], 32),
        kind=np.where(counts["security"].eq(True), "security-related", "other"),
    )
    top_topics = counts.groupby("topic")["posts"].sum().nlargest(MAX_TOPICS).index
    counts = counts[counts["topic"].isin(top_topics)]
    period, subtitle = counts["period"], "A circle's area is its post count."
    if len(counts) > MAX_ROWS:
        bin_width = (period.max() - period.min()) / (MAX_ROWS // len(top_topics) - 1)
        period = period.min() + (period - period.min()) // bin_width * bin_width
        subtitle += " Periods are merged."
    points = counts.groupby([period, "topic", "kind"])["posts"].sum().reset_index()
    chart = (
        alt.Chart(points.assign(since=format_timestamps(points["period"])))
        .mark_circle(opacity=0.6)
        .encode(
            x=encode_utc_axis("period"),
            y=alt.Y("topic:N", title=None, sort=list(top_topics)).axis(grid=True, ticks=False),
            size=alt.Size("posts:Q", scale=alt.Scale(range=[4, 520]), legend=None),
            color=alt.Color("kind:N", title=None).scale(
                domain=["security-related", "other"], range=[RED, BLUE]
            ),
            tooltip=["topic:N", "since:N", "posts:Q"],
        )
    )
    return apply_style(chart, "Topics over time", subtitle, height=28 * len(top_topics))


def _downsample_rows(rows: pd.DataFrame, max_rows: int) -> pd.DataFrame:
    """Return up to `max_rows` evenly spaced rows, including the first and the last."""
    return rows.iloc[np.linspace(0, len(rows) - 1, min(max_rows, len(rows))).round().astype(int)]
