"""The Search page."""

import re
from functools import partial

from graphsec.workbench.components.cards import render_posts
from graphsec.workbench.components.view import View
from graphsec.workbench.components.widgets import (
    render_button,
    render_card,
    render_empty_state,
    render_toolbar,
)
from graphsec.workbench.rows import Row, get_uid, to_rows

MAX_RESULTS = 30


def render_page(view: View) -> None:
    with render_toolbar():
        view.add_text_filter("words", "Words").classes("grow").props("autofocus")
        view.add_time_filters()
        render_button("Search", view.apply_filters)
    view.add_panel(partial(_fetch_results, view), partial(_render_results, view))


def _fetch_results(view: View) -> list[Row] | None:
    """Return the matching posts, or None if the query is empty."""
    if not view["words"]:
        return None
    matches = view.graph.search(
        view["words"],
        since=view.get_time_filter("since"),
        until=view.get_time_filter("until"),
        limit=MAX_RESULTS,
    )
    return to_rows(view.graph.get_posts([get_uid(match) for match in to_rows(matches)]))


def _render_results(view: View, posts: list[Row] | None) -> None:
    if posts is None:
        hint = 'Words, or a "quoted phrase". The first search builds an index, and is slow.'
        render_empty_state("What are you looking for?", hint)
    elif not posts:
        render_empty_state("No post matches", "Try fewer words, or other dates.")
    else:
        with render_card():
            render_posts(posts, re.findall(r"\w+", view["words"]))
