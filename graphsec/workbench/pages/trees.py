"""The Spread page, which lists the forwarding trees, and the page of one tree."""

from functools import partial
from typing import Any

import pandas as pd
from nicegui import ui

from graphsec import charts
from graphsec.workbench.components.cards import render_posts
from graphsec.workbench.components.panel import Panel, render_chart
from graphsec.workbench.components.table import render_table
from graphsec.workbench.components.view import View, build_url, navigate_to, open_tree
from graphsec.workbench.components.widgets import (
    render_button,
    render_card,
    render_columns,
    render_empty_state,
    render_metrics,
    render_toolbar,
)
from graphsec.workbench.context import AppContext
from graphsec.workbench.rows import Row, get_uid, to_rows

FILTER_NAMES = ("network", "event", "label", "since", "until")
ROOT_HEADINGS = {"text": "Root", "network": "Network", "created_at": "Began (UTC)"}
OPTIONAL_HEADINGS = {"event": "Event", "rumour_label": "Label"}  # hidden if all values are null
METRIC_HEADINGS = {
    "size": "Posts",
    "depth": "Depth",
    "max_breadth": "Widest",
    "reach": "Accounts",
    "structural_virality": "Virality",
}


def render_list_page(view: View) -> None:
    def get_filters() -> dict[str, Any]:
        return {name: view[name] for name in FILTER_NAMES if view[name]}

    def render_results(trees: pd.DataFrame) -> None:
        if not trees.empty:
            _render_trees(view, trees)
        elif get_filters():
            render_empty_state("No tree matches these filters", "Clear one, and press Enter.")
        else:
            button = "Go to Data", partial(navigate_to, "/")
            render_empty_state("No posts yet", "Load or collect some.", button)

    with render_toolbar():
        view.add_text_filter("network", "Network")
        view.add_text_filter("event", "Event")
        view.add_text_filter("label", "Label", "rumour")
        view.add_time_filters()
        render_button("Filter", view.apply_filters, is_primary=False)
    view.add_panel(
        lambda: view.context.call_cached(view.graph.cascades, **get_filters()), render_results
    )


def render_tree_page(view: View) -> None:
    def fetch_tree() -> tuple[pd.DataFrame, Row]:
        levels = view.graph.cascades(view["post"])
        root_uid = get_uid(to_rows(levels.head(1))[0], "root")
        return levels, to_rows(view.graph.get_posts(root_uid))[0]

    if view["post"]:
        view.add_panel(fetch_tree, lambda tree: _render_tree(view, *tree))
    else:
        button = "Go to Spread", partial(navigate_to, "/trees")
        render_empty_state("No tree is selected", "Click one in the table.", button)


def warm_query_plans(context: AppContext) -> None:
    """Run these pages' queries once, since Neo4j takes longer to plan them than to run them."""
    for tree in to_rows(context.call_cached(context.graph.cascades).head(1)):
        root_uid = get_uid(tree, "root")
        context.graph.get_posts(root_uid)
        for method_name in ("tree", "cascades", "growth"):
            context.graph.plot(method_name, root_uid).to_dict(validate=False)


def _render_trees(view: View, trees: pd.DataFrame) -> None:
    def add_root_texts(page: pd.DataFrame) -> pd.DataFrame:
        uids = page["network"] + ":" + page["root"]
        texts = view.graph.get_posts(list(uids)).set_index("uid")["text"]
        return page.assign(text=uids.map(texts).fillna(uids))

    optional_headings = {
        name: heading for name, heading in OPTIONAL_HEADINGS.items() if trees[name].notna().any()
    }
    with render_card(f"{len(trees):,} trees"):
        render_table(
            trees,
            ROOT_HEADINGS | optional_headings | METRIC_HEADINGS,
            lambda tree: open_tree(get_uid(tree, "root")),
            wide_column="text",
            add_columns=add_root_texts,
        )
    with render_card():
        render_chart(lambda: charts.cascades(trees), open_tree)


def _render_tree(view: View, levels: pd.DataFrame, root: Row) -> None:
    metrics = to_rows(levels.head(1))[0]

    def select_branch(uid: str) -> None:
        with branch_card.clear():
            if uid != root["uid"]:
                Panel(lambda: to_rows(view.graph.get_posts(uid)), render_posts)
                with render_toolbar():
                    select_root = partial(select_branch, root["uid"])
                    render_button("Back to the root", select_root, is_primary=False)
            render_chart(lambda: view.graph.plot("tree", uid, branch=True), select_branch)

    with render_card():
        render_posts([root])
        with render_toolbar():
            ui.link("Trace it over all networks", build_url("/trace", by="post", start=root["uid"]))
            if metrics["incomplete"]:
                ui.label("Some posts of this tree are missing from the data.").classes("muted")
    render_metrics({label.lower(): metrics[name] for name, label in METRIC_HEADINGS.items()})
    with render_card() as branch_card:
        select_branch(root["uid"])
    with render_columns(3, 2):
        with render_card():
            render_chart(lambda: view.graph.plot("growth", root["uid"]))
        with render_card():
            render_chart(lambda: charts.cascades(levels))
