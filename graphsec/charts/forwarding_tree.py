"""A node-link diagram of one forwarding tree, from left to right."""

from collections import defaultdict
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from graphsec.charts.style import (
    BLUE,
    DARK_GREY,
    GREEN,
    GREY,
    ORANGE,
    Chart,
    apply_style,
    format_timestamps,
    require_rows,
    truncate_texts,
)

ROW_HEIGHT = 22
MAX_LABELLED_LEVELS = 9  # with more levels, the labels of internal nodes would overlap
KIND_COLOURS = {
    "original": DARK_GREY,
    "repost": BLUE,
    "reply": GREEN,
    "quote": ORANGE,
    "unknown": GREY,
}


def tree(posts: pd.DataFrame) -> Chart:
    """Draw the main branches. A node's area and its "+N" label encode its `folded` count."""
    require_rows(posts, "posts")
    layout = compute_layout(posts)
    max_row = layout["row"].max()
    x_limit = max(layout["level"].max(), 1) * 1.2  # leaves a right margin for the leaf labels
    x_scale = alt.Scale(domain=[0, x_limit], nice=False, padding=20)
    y_scale = alt.Scale(domain=[-1, max_row + 0.7], nice=False, reverse=True)
    position: dict[str, Any] = {
        "x": alt.X("level:Q", axis=None, scale=x_scale),
        "y": alt.Y("row:Q", axis=None, scale=y_scale),
    }
    edge_layer = (
        alt.Chart(_build_control_points(layout))
        .mark_line(interpolate="basis", color="#c3ccd6")
        .encode(
            detail="uid:N",
            order="step:Q",
            strokeWidth=alt.StrokeWidth("width:Q", scale=None),
            strokeDash=alt.StrokeDash(
                "inferred:N",
                scale={"domain": [False, True], "range": [[1, 0], [4, 3]]},
                legend=None,
            ),
            **position,
        )
    )
    nodes = alt.Chart(_build_node_data(layout)).encode(**position)
    kinds = [kind for kind in KIND_COLOURS if kind in set(nodes.data["kind"])]
    colours = [KIND_COLOURS[kind] for kind in kinds]
    node_layer = nodes.mark_circle(opacity=0.9, stroke="white", strokeWidth=1).encode(
        size=alt.Size("area:Q", scale=None),
        color=alt.Color("kind:N", title=None, scale={"domain": kinds, "range": colours}),
        tooltip=["account:N", "time:N", "text:N", "descendants:Q", "folded:Q", "basis:N"],
    )
    leaf_labels = (
        nodes.transform_filter("datum.is_leaf")
        .mark_text(
            align="left", color=DARK_GREY, dx=alt.expr("sqrt(datum.area) / 2 + 5"), limit=150
        )
        .encode(text="name:N")
    )
    internal_labels = (
        nodes.transform_filter("!datum.is_leaf")
        .encode(text="name:N")
        .mark_text(
            align="left",
            baseline="bottom",
            color=DARK_GREY,
            fontSize=10,
            dx=alt.expr("sqrt(datum.area) / 2 + 2"),
            dy=-3,
            limit=alt.expr(f"max(40, width / {x_limit} - 26)"),
        )
    )
    tree_size = posts["descendants"].iloc[0] + 1
    subtitle = "The most forwarded posts are drawn. +N counts the posts folded into each."
    return apply_style(
        alt.LayerChart(layer=[edge_layer, node_layer, leaf_labels, internal_labels]),
        f"{tree_size:,} posts" if tree_size > 1 else "A post with no forwards",
        subtitle if tree_size > len(posts) else "",
        height=int(max_row + 2) * ROW_HEIGHT,
    )


def compute_layout(posts: pd.DataFrame) -> pd.DataFrame:
    """Add the columns `row` and `is_leaf`, by a depth-first traversal from the first post.

    Each leaf has a separate row, and each internal node has the row of its first child. Siblings
    keep their order in `posts`.
    """
    children = defaultdict(list)
    for uid, parent in zip(posts["uid"][1:], posts["parent"][1:], strict=True):
        children[parent].append(uid)
    row_by_uid, current_row, stack = {}, 0, [posts["uid"].iloc[0]]
    while stack:
        uid = stack.pop()
        row_by_uid[uid] = current_row
        current_row += uid not in children
        stack += reversed(children.get(uid, []))
    is_leaf = ~posts["uid"].isin(list(children))
    return posts.assign(row=posts["uid"].map(row_by_uid), is_leaf=is_leaf)


def _build_control_points(layout: pd.DataFrame) -> pd.DataFrame:
    """Return four B-spline control points per edge, with a width that encodes the subtree size."""
    edges = layout[1:]
    parent_row = edges["parent"].map(layout.set_index("uid")["row"])
    width = 1 + 5 * np.sqrt(edges["descendants"] / max(layout["descendants"].max(), 1))
    attributes = {
        "uid": edges["uid"],
        "width": width.round(1),
        "inferred": edges["basis"] == "inferred",
    }
    points = [(-1, parent_row), (-0.5, parent_row), (-0.5, edges["row"]), (0, edges["row"])]
    return pd.concat(
        pd.DataFrame(attributes | {"step": step, "level": edges["level"] + offset, "row": row})
        for step, (offset, row) in enumerate(points)
    )


def _build_node_data(layout: pd.DataFrame) -> pd.DataFrame:
    """Return the position, label, area and tooltip fields of each node."""
    account = layout["author"].fillna("unknown").mask(layout["missing"], "not in the data")
    folded_counts = layout["folded"]
    has_label = layout["is_leaf"] | (layout["level"].max() < MAX_LABELLED_LEVELS)
    name = truncate_texts(account, 18).where(has_label, "")
    return layout[["uid", "level", "row", "is_leaf", "folded", "descendants"]].assign(
        kind=layout["kind"].where(layout["kind"].isin(list(KIND_COLOURS)), "unknown"),
        account=account,
        name=name + folded_counts.map(lambda count: f" +{count:,}" if count else ""),
        time=format_timestamps(layout["created_at"]).fillna("unknown"),
        text=truncate_texts(layout["text"], 200),
        basis=layout["basis"].fillna("none"),
        area=(55 + 650 * folded_counts / max(folded_counts.max(), 40)).round(),
    )
