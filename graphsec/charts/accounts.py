"""Charts of accounts: their positions, their outlier scores and their coordination groups."""

import math

import altair as alt
import numpy as np
import pandas as pd

from graphsec.charts.style import (
    DARK_GREY,
    GREY,
    MAX_ROWS,
    WIDTH,
    Chart,
    apply_style,
    format_timestamps,
    require_rows,
    truncate_texts,
)

MAX_GROUPS = 12
MAX_PAIRS = 1_000
MAX_LABELLED_ACCOUNTS = 22
GROUP_RADIUS = 0.4  # in grid cells


def positions(points: pd.DataFrame) -> Chart:
    """Draw accounts' check-ins and geotags. There is no base map, so no tiles are requested."""
    require_rows(points, "positions")
    sample = points.sample(MAX_ROWS, random_state=0) if len(points) > MAX_ROWS else points
    accounts = list(points["account"].unique())
    scale = alt.Scale(zero=False, nice=False, padding=18)
    legend = alt.Legend(direction="vertical", offset=8)
    axis = alt.Axis(tickCount=5, format=".4~f")
    chart = (
        alt.Chart(sample.assign(time=format_timestamps(sample["time"]).fillna("unknown")))
        .mark_point(size=70, strokeWidth=1.5, opacity=0.7)
        .encode(
            x=alt.X("lon:Q", title="Longitude", scale=scale, axis=axis),
            y=alt.Y("lat:Q", title="Latitude", scale=scale, axis=axis),
            color=alt.Color("account:N", title=None, legend=legend).scale(domain=accounts),
            # These shapes remain distinguishable where two accounts have the same position.
            shape=alt.Shape("account:N", title=None, legend=legend).scale(
                domain=accounts, range=["circle", "M-1,0H1M0,-1V1", "diamond", "square"]
            ),
            tooltip=["account:N", "source:N", "time:N", "lat:Q", "lon:Q"],
        )
        .interactive()
    )
    subtitle = f"{len(sample):,} of {len(points):,}." if len(sample) < len(points) else ""
    return apply_style(chart, "Positions", subtitle)


def behaviour(accounts: pd.DataFrame) -> Chart:
    """Draw `vertical_score` (change over time) against `horizontal_score` (outlier score)."""
    require_rows(accounts, "accounts")
    outliers = accounts[accounts["unusual"]].head(MAX_ROWS // 5)
    inliers = accounts[~accounts["unusual"]]
    sample = pd.concat([inliers.sample(min(len(inliers), MAX_ROWS // 2), random_state=0), outliers])
    points = pd.DataFrame(
        {
            "uid": sample["network"] + ":" + sample["id"],
            "account": sample["handle"].fillna(sample["id"]),
            "cluster": sample["cluster"].astype("Int64"),
            "horizontal": sample["horizontal_score"].fillna(0).round(2),
            "vertical": sample["vertical_score"].fillna(0).round(2),
            "unusual": sample["unusual"],
            "reason": truncate_texts(sample["reason"], 200),
        }
    )
    scale = alt.Scale(padding=10, nice=False)
    chart = (
        alt.Chart(points)
        .mark_circle(strokeWidth=1.5, strokeOpacity=1, fillOpacity=0.55, opacity=1)
        .encode(
            x=alt.X("horizontal:Q", title="Unlike other accounts", scale=scale).axis(tickCount=6),
            y=alt.Y("vertical:Q", title="Unlike its own past", scale=scale).axis(tickCount=5),
            color=alt.Color("cluster:N", title="Cluster", legend=alt.Legend(symbolLimit=12)),
            stroke=alt.when("datum.unusual").then(alt.value(DARK_GREY)).otherwise(alt.value(None)),
            size=alt.when("datum.unusual").then(alt.value(90)).otherwise(alt.value(26)),
            tooltip=["account:N", "cluster:N", "reason:N"],
        )
    )
    subtitle = "Unusual accounts are outlined. An account with too little history scores 0."
    if len(sample) < len(accounts):
        subtitle += f" {len(sample):,} of {len(accounts):,}."
    return apply_style(chart, "Accounts", subtitle, height=300)


def coordination(pairs: pd.DataFrame) -> Chart:
    """Draw each group in a circular layout. An edge's width encodes the pair's `shared` count."""
    require_rows(pairs, "pairs")
    pairs = pairs if "group" in pairs else pairs.assign(group=1)
    groups = sorted(pairs["group"].unique())[:MAX_GROUPS]
    top_pairs = pairs[pairs["group"].isin(groups)].nlargest(MAX_PAIRS, "shared")
    endpoints = [_extract_accounts(top_pairs, side) for side in "ab"]
    column_count = math.ceil(math.sqrt(2 * len(groups))) if len(groups) > 1 else 1
    row_count = math.ceil(len(groups) / column_count)
    nodes = _compute_circular_layout(pd.concat(endpoints).drop_duplicates("uid"), column_count)
    sources, targets = (
        nodes.set_index("uid").loc[accounts["uid"]].reset_index() for accounts in endpoints
    )
    edges = sources[["x", "y"]].assign(
        x2=targets["x"], y2=targets["y"], shared=top_pairs["shared"].to_numpy()
    )

    # The x range keeps the cells square and centred at any chart width.
    cell_size = min(340, WIDTH // column_count)
    grid_width = column_count * cell_size
    x_scale = alt.Scale(
        domain=[0, column_count],
        range=[alt.expr(f"width / 2 {sign} min(width, {grid_width}) / 2") for sign in "-+"],
    )
    position = {
        "x": alt.X("x:Q", axis=None, scale=x_scale),
        "y": alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[0, row_count], reverse=True)),
    }
    edge_layer = (
        alt.Chart(edges)
        .mark_rule(color=GREY, opacity=0.5)
        .encode(x2="x2", y2="y2", **position)
        .encode(strokeWidth=alt.StrokeWidth("shared:Q", legend=None).scale(range=[0.6, 2.2]))
    )
    node_layer = (
        alt.Chart(nodes)
        .mark_circle(size=110 if len(nodes) <= 100 else 30, opacity=1, stroke="white")
        .encode(
            color=alt.Color("network:N", title=None), tooltip=["account:N", "group:N"], **position
        )
    )
    label_layer = (
        alt.Chart(nodes)
        .mark_text(
            color=DARK_GREY,
            limit=110,
            align=alt.expr("datum.cos > 0.1 ? 'left' : datum.cos < -0.1 ? 'right' : 'center'"),
            dx=alt.expr("11 * datum.cos"),
            dy=alt.expr("13 * datum.sin"),
        )
        .encode(text="account:N", **position)
    )
    layers = [edge_layer, node_layer]
    if len(groups) == 1 and len(nodes) <= MAX_LABELLED_ACCOUNTS:
        layers.append(label_layer)
    subtitle = f"{len(top_pairs):,} of {len(pairs):,} pairs." if len(top_pairs) < len(pairs) else ""
    return apply_style(
        alt.LayerChart(layer=layers), "Coordinated accounts", subtitle, height=row_count * cell_size
    )


def _extract_accounts(pairs: pd.DataFrame, side: str) -> pd.DataFrame:
    """Return the group, uid, network and display name of `side` ("a" or "b") of each pair."""
    network, account_id = pairs[f"network_{side}"], pairs[f"id_{side}"]
    return pairs[["group"]].assign(
        uid=network + ":" + account_id,
        network=network,
        account=pairs[f"handle_{side}"].fillna(account_id),
    )


def _compute_circular_layout(nodes: pd.DataFrame, column_count: int) -> pd.DataFrame:
    """Add `x` and `y` on one circle per group, in a grid, and each angle's `cos` and `sin`."""
    nodes = nodes.sort_values(["group", "uid"])
    groups = nodes.groupby("group")
    angle = 2 * np.pi * groups.cumcount() / groups["uid"].transform("size")
    row, column = divmod(groups.ngroup(), column_count)
    cos, sin = np.cos(angle), np.sin(angle)
    return nodes.assign(
        cos=cos, sin=sin, x=column + 0.5 + GROUP_RADIUS * cos, y=row + 0.5 + GROUP_RADIUS * sin
    )
