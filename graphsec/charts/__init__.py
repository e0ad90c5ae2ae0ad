"""Altair charts. Each function takes the result of the `Graph` method of the same name."""

from collections.abc import Callable

from graphsec.charts.accounts import behaviour, coordination, positions
from graphsec.charts.files import save
from graphsec.charts.forwarding_tree import tree
from graphsec.charts.propagation import cascades, growth, spreaders, trace, trends
from graphsec.charts.style import Chart
from graphsec.charts.weights import why
from graphsec.errors import InputError

CHARTS_BY_METHOD: dict[str, Callable[..., Chart]] = {
    "cascades": cascades,
    "tree": tree,
    "growth": growth,
    "spreaders": spreaders,
    "trace": trace,
    "trends": trends,
    "positions": positions,
    "behaviour": behaviour,
    "coordination": coordination,
    "why": why,
}

__all__ = [
    "CHARTS_BY_METHOD",
    "Chart",
    "behaviour",
    "cascades",
    "coordination",
    "growth",
    "positions",
    "save",
    "spreaders",
    "trace",
    "tree",
    "trends",
    "why",
]


def get_chart_function(method: str) -> Callable[..., Chart]:
    """Return the function that draws the result of the `Graph` method named `method`."""
    if method not in CHARTS_BY_METHOD:
        raise InputError(
            f"There is no chart of {method!r}; choose one of {', '.join(CHARTS_BY_METHOD)}."
        )
    return CHARTS_BY_METHOD[method]
