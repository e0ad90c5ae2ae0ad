"""The colours, configuration and formatting helpers of all charts."""

import altair as alt
import pandas as pd

from graphsec.errors import InputError

type Chart = alt.Chart | alt.LayerChart

MAX_ROWS = 5_000  # Altair's limit; more rows are also slow to render
WIDTH = 720
# The Okabe-Ito palette, which is distinguishable with colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY_BLUE, RED = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
)
DARK_GREY, GREY, LIGHT_GREY = "#1f2937", "#9aa5b1", "#e8ecf0"
PALETTE = [BLUE, ORANGE, GREEN, PINK, SKY_BLUE, RED, "#7e57c2", "#8d6e63", "#b5b82e", "#37474f"]

CONFIG = {
    "font": "Roboto, Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "color": DARK_GREY,
        "fontSize": 14,
        "subtitleColor": "#64748b",
        "offset": 10,
    },
    "axis": {
        "gridColor": LIGHT_GREY,
        "domainColor": GREY,
        "tickColor": GREY,
        "labelLimit": 220,
        "labelColor": "#475569",
        "titleColor": "#475569",
        "titleFontWeight": "normal",
        "labelPadding": 5,
        "labelFontSize": 11,
        "titleFontSize": 12,
    },
    "legend": {"orient": "top", "labelFontSize": 12, "titleOrient": "left", "labelLimit": 260},
    "range": {"category": PALETTE},
    "mark": {"color": BLUE},
    "aria": False,  # an ARIA description per mark triples the rendering time
}


def apply_style(chart: Chart, title: str, subtitle: str = "", height: int = 280) -> Chart:
    """Return a copy of `chart` with its title, its size and `CONFIG`."""
    heading = alt.TitleParams(title, subtitle=subtitle) if subtitle else title
    chart = chart.properties(title=heading, width=WIDTH, height=height)
    chart["config"] = CONFIG
    return chart


def require_rows(table: pd.DataFrame, description: str) -> None:
    """Raise `InputError` if `table` is empty. `description` is a plural noun for its rows."""
    if table.empty:
        raise InputError(f"There are no {description} to draw.")


def encode_utc_axis(field: str) -> alt.X:
    """Return an x encoding of `field` in UTC. Vega's default is the viewer's time zone."""
    time, date = (f"utcFormat(datum.value, '{pattern}')" for pattern in ("%H:%M", "%e %b %Y"))
    # A tick at midnight shows the date, the first tick shows both, and the others show the time.
    label = f"datum.value % 86400000 ? [{time}, datum.index ? '' : {date}] : {date}"
    axis = alt.Axis(grid=False, tickCount=6, labelExpr=label, labelSeparation=6)
    return alt.X(f"{field}:T", title="UTC", scale=alt.Scale(type="utc", padding=16), axis=axis)


def format_timestamps(timestamps: pd.Series) -> pd.Series:
    return timestamps.dt.strftime("%Y-%m-%d %H:%M UTC")


def truncate_texts(texts: pd.Series, max_length: int) -> pd.Series:
    """Limit `texts` to `max_length` characters, including an ellipsis. Nulls become empty."""
    texts = texts.fillna("").astype(str)
    return texts.where(texts.str.len() <= max_length, texts.str.slice(0, max_length - 1) + "…")
