"""The account page, and the street map that opens only on request."""

from functools import partial

import pandas as pd
from nicegui import ui

from graphsec import charts
from graphsec.charts.style import PALETTE
from graphsec.workbench.components.cards import render_posts, render_profile
from graphsec.workbench.components.panel import Panel, render_chart
from graphsec.workbench.components.view import View, build_url
from graphsec.workbench.components.widgets import (
    render_card,
    render_columns,
    render_empty_state,
    render_properties,
    render_toolbar,
)
from graphsec.workbench.middleware import MAP_PATH
from graphsec.workbench.rows import Row, to_rows

MAX_POSTS = 10
MAX_MARKERS_PER_ACCOUNT = 500
MAP_ATTRIBUTION = "© OpenStreetMap contributors"


def render_page(view: View) -> None:
    view.add_panel(
        lambda: to_rows(view.graph.get_accounts(view["uid"])), partial(_render_account, view)
    )


def render_map_page(view: View) -> None:
    uids = filter(None, (view["a"], view["b"]))
    Panel(partial(view.graph.positions, *uids), partial(_render_map, view.context.tile_url))


def render_latest_posts(view: View, uid: str, limit: int) -> None:
    with render_card("Latest posts"):
        Panel(
            lambda: to_rows(view.graph.list_account_posts(uid, limit=limit)),
            lambda posts: render_posts(posts) if posts else ui.label("None.").classes("muted"),
        )


def render_positions(view: View, *uids: str) -> None:
    """Render the positions of one or two accounts, with a link to the street map."""

    def render_scatter_plot(positions: pd.DataFrame) -> None:
        if positions.empty:
            ui.label("Positions").classes("title")
            ui.label("No check-ins or geotags.").classes("muted")
            return
        render_chart(lambda: charts.positions(positions).properties(height=190))
        map_url = build_url(MAP_PATH, **dict(zip("ab", uids, strict=False)))
        ui.link("Show on a street map (fetches its tiles)", map_url, new_tab=True)

    with render_card():
        Panel(lambda: view.graph.positions(*uids), render_scatter_plot)


def _render_account(view: View, accounts: list[Row]) -> None:
    if not accounts:
        render_empty_state(
            "The graph has no such account", "Click an author's name on another page."
        )
        return
    (account,) = accounts
    with render_columns(1, 1):
        with ui.column().classes("panel"):
            with render_card():
                render_profile(account)
                render_properties(
                    {
                        "Cluster": account["cluster_description"],
                        "Unusual": account["unusual_reason"],
                    }
                )
                for link in account["links"]:
                    label = "{uid} ({status} link)".format_map(link)
                    ui.link(label, build_url("/account", uid=link["uid"]))
            render_positions(view, account["uid"])
        render_latest_posts(view, account["uid"], MAX_POSTS)


def _render_map(tile_url: str, positions: pd.DataFrame) -> None:
    if positions.empty:
        render_empty_state("No positions", "Only check-ins and geotagged posts have one.")
        return
    legend = render_toolbar()
    leaflet = ui.leaflet().style("height: calc(100vh - 140px)")
    leaflet.clear_layers()  # removes the default tile layer
    # OpenStreetMap rejects requests that have no Referer header.
    tile_options = {"attribution": MAP_ATTRIBUTION, "referrerPolicy": "origin"}
    leaflet.tile_layer(url_template=tile_url, options=tile_options)
    by_account = positions.groupby("account", sort=False)
    for (account, rows), colour in zip(by_account, PALETTE, strict=False):
        points = rows[["lat", "lon"]].drop_duplicates().tail(MAX_MARKERS_PER_ACCOUNT)
        with legend:
            ui.label(f"● {account}: {len(points):,} locations").style(f"color: {colour}")
        for point in points.to_numpy().tolist():
            leaflet.generic_layer(name="circleMarker", args=[point, {"color": colour, "radius": 6}])
    bounds = positions[["lat", "lon"]].agg(["min", "max"]).to_numpy().tolist()
    leaflet.on("init", lambda: leaflet.run_map_method("fitBounds", bounds, {"maxZoom": 15}))
