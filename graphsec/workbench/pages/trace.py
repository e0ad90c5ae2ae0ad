"""The Trace page: where a story first appeared, and who posted it on several networks."""

from typing import TYPE_CHECKING, Any

from nicegui import ui

from graphsec import charts
from graphsec.workbench.components.cards import render_posts
from graphsec.workbench.components.panel import render_chart
from graphsec.workbench.components.table import render_table
from graphsec.workbench.components.view import View, open_account, open_tree
from graphsec.workbench.components.widgets import (
    render_button,
    render_card,
    render_columns,
    render_empty_state,
    render_toolbar,
)
from graphsec.workbench.rows import Row, get_uid, to_rows

if TYPE_CHECKING:
    from graphsec.analysis.tracing.pipeline import Trace

# The keys are parameters of `Graph.trace`.
START_LABELS = {"words": "Words", "link": "A link", "post": "A post's id"}
CARRIER_HEADINGS = {
    "from_account": "Had it as",
    "from_time": "At (UTC)",
    "to_account": "Posted it as",
    "to_time": "At (UTC)",
    "introduced": "Brought it there",
    "first_there": "First there",
    "link_status": "The link between them",
}
POST_HEADINGS = {
    "created_at": "Posted (UTC)",
    "network": "Network",
    "handle": "Account",
    "kind": "Kind",
    "text": "Text",
    "labels": "Flags",
    "via": "Found by",
}


def render_page(view: View) -> None:
    def fetch_trace() -> Trace | None:
        start: dict[str, Any] = {view["by"]: view["start"]}
        return view.graph.trace(**start) if view["start"] else None

    with render_toolbar():
        view.add_toggle_filter("by", START_LABELS)
        start_field = view.add_text_filter("start", "Start from", "reservoir dam cracked")
        start_field.classes("grow").props("autofocus")
        render_button("Trace", view.apply_filters)
    view.add_panel(fetch_trace, _render_trace)


def _render_trace(trace: Trace | None) -> None:
    if trace is None:
        render_empty_state(
            "Which story?",
            "Enter some of its words, a link that it shared, or one of its posts. A trace follows "
            "forwards, copied text, links and media from there.",
        )
        return
    with render_columns(1, 1):
        with render_card():
            render_chart(lambda: charts.trace(trace))
        with render_card("First appearances", "The earliest in the loaded data."):
            first_posts = to_rows(trace.first.dropna(subset="id"))
            render_posts([_add_byline_columns(post) for post in first_posts])
    with render_card("Carried across networks"):
        if trace.carriers.empty:
            hint = "No linked account had it on two networks. Identities can propose links."
            ui.label(hint).classes("muted")
        else:
            render_table(
                trace.carriers,
                CARRIER_HEADINGS,
                lambda carrier: open_account(carrier["to_account"]),
                page_size=5,
            )
    with render_card(f"{len(trace.posts):,} posts"):
        render_table(
            trace.posts.assign(handle=trace.posts["handle"].fillna(trace.posts["author"])),
            POST_HEADINGS,
            lambda post: open_tree(get_uid(post)),
            wide_column="text",
        )


def _add_byline_columns(post: Row) -> Row:
    """Return a traced post with `account` and `author` as `Graph.get_posts` defines them."""
    account = post["author"] and get_uid(post, "author")
    return post | {"account": account, "author": post["handle"] or post["author"]}
