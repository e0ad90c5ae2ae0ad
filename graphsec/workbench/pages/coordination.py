"""The Coordination page: groups, their pairs, and the posts behind each pair."""

from functools import partial

import pandas as pd
from nicegui import ui

from graphsec import charts
from graphsec.options.coordination import CoordinationOptions
from graphsec.workbench.components.panel import Panel, render_chart
from graphsec.workbench.components.table import render_table
from graphsec.workbench.components.view import View, open_account, open_tree
from graphsec.workbench.components.widgets import (
    FIELD_PROPS,
    render_button,
    render_card,
    render_columns,
    render_empty_state,
    render_toolbar,
)
from graphsec.workbench.rows import Row, fill_handles, to_rows

GROUP_HEADINGS = {"group": "Group", "accounts": "Accounts", "pairs": "Pairs", "by": "They share"}
PAIR_HEADINGS = {"handle_a": "Account", "handle_b": "And", "shared": "Things shared"}
POST_HEADINGS = {"time": "Posted (UTC)", "author": "Account", "kind": "Kind", "text": "Text"}
MAX_PAIRS = 1_000


def render_page(view: View) -> None:
    def find_groups() -> None:
        view.graph.coordination(window=window_field.value or 0)

    with render_toolbar():
        window_field = ui.number("Within seconds", value=CoordinationOptions.window, min=0)
        window_field.props(FIELD_PROPS)
        render_button("Find groups", partial(view.start_job, "Finding groups", find_groups))
    view.add_panel(view.graph.list_groups, partial(_render_groups, view))


def _render_groups(view: View, groups: pd.DataFrame) -> None:
    def select_group(group: Row) -> None:
        with details.clear():
            Panel(
                partial(view.graph.list_group_pairs, group["group"], limit=MAX_PAIRS),
                lambda pairs: _render_pairs(view, group, fill_handles(pairs, "_a", "_b")),
            )

    if groups.empty:
        hint = "Press Find groups. A pair counts only if it is statistically significant."
        render_empty_state("No coordinated groups are known", hint)
        return
    with render_card("Groups", "The same operation, which is not the same person."):
        groups = groups.assign(by=groups["by"].str.split())
        render_table(groups, GROUP_HEADINGS, select_group, page_size=4, wide_column="by")
    details = ui.column().classes("panel")
    select_group(to_rows(groups.head(1))[0])


def _render_pairs(view: View, group: Row, pairs: pd.DataFrame) -> None:
    def select_pair(pair: Row) -> None:
        title = f"The posts behind {pair['handle_a']} and {pair['handle_b']}"
        with details.clear(), render_card(title):
            Panel(partial(view.graph.get_posts, pair["posts"]), _render_shared_posts)

    with render_columns(1, 1):
        with render_card():
            render_chart(lambda: charts.coordination(pairs), open_account)
        prefix = f"The closest {len(pairs):,}. " if len(pairs) < group["pairs"] else ""
        with render_card(f"Pairs of group {group['group']}", f"{prefix}Click one for its posts."):
            render_table(pairs, PAIR_HEADINGS, select_pair, wide_column="handle_b")
    details = ui.column().classes("panel")
    select_pair(to_rows(pairs.head(1))[0])


def _render_shared_posts(posts: pd.DataFrame) -> None:
    if posts.empty:
        ui.label("They are no longer in the graph.").classes("muted")
        return
    posts = posts.sort_values("created_at").assign(
        time=posts["created_at"].dt.strftime("%Y-%m-%d %H:%M:%S"),
        text=posts["text"].fillna("Forwards " + posts["parent"].fillna("a post").astype(str)),
    )
    render_table(posts, POST_HEADINGS, lambda post: open_tree(post["uid"]), wide_column="text")
