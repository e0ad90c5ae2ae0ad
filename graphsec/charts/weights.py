"""Bar charts of signed feature weights."""

import altair as alt
import pandas as pd

from graphsec.charts.style import BLUE, RED, Chart, apply_style, require_rows

MAX_BARS = 30


def why(reasons: pd.DataFrame) -> Chart:
    """Draw the weights of the words or features that explain the first item's label."""
    reasons = reasons.dropna(subset="reason")
    require_rows(reasons, "reasons")
    first_item = reasons[reasons["uid"] == reasons["uid"].iloc[0]]
    title = f"For and against {first_item['label'].iloc[0]}"
    return draw_weights(first_item["reason"], first_item["weight"], title)


def draw_weights(names: pd.Series, values: pd.Series, title: str) -> Chart:
    """Draw a horizontal bar for each of the first `MAX_BARS` values, coloured by its sign."""
    bars = pd.DataFrame({"reason": names, "weight": values.round(3)}).head(MAX_BARS)
    chart = (
        alt.Chart(bars)
        .mark_bar(cornerRadiusEnd=2)
        .encode(
            x=alt.X("weight:Q", title=None, axis=alt.Axis(tickCount=5)),
            y=alt.Y("reason:N", title=None, sort="-x", axis=alt.Axis(ticks=False, domain=False)),
            color=alt.when("datum.weight > 0").then(alt.value(BLUE)).otherwise(alt.value(RED)),
            tooltip=["reason:N", "weight:Q"],
        )
    )
    return apply_style(chart, title, height=20 * len(bars))
