"""The Topics page: topics over time, and each topic's highest-scoring posts."""

from functools import partial

import pandas as pd
from nicegui import ui

from graphsec import charts
from graphsec.options.topics import TopicsOptions
from graphsec.workbench.components.cards import render_posts
from graphsec.workbench.components.panel import Panel, render_chart
from graphsec.workbench.components.table import render_table
from graphsec.workbench.components.view import View
from graphsec.workbench.components.widgets import (
    FIELD_PROPS,
    render_button,
    render_card,
    render_columns,
    render_empty_state,
    render_toolbar,
)
from graphsec.workbench.rows import Row, to_rows

PERIOD_LABELS = {period: f"By {period}" for period in ("day", "hour", "week", "month")}
TOPIC_HEADINGS = {"words": "Topic", "security": "Security", "posts": "Posts"}
MAX_POSTS = 5


def render_page(view: View) -> None:
    def find_topics() -> str:
        topics = view.graph.topics(int(count_field.value or TopicsOptions.count))
        return f"Found {len(topics)} topics."

    with render_toolbar():
        view.add_toggle_filter("by", PERIOD_LABELS)
        view.add_time_filters()
        ui.space()
        count_field = ui.number("Number of topics", value=TopicsOptions.count, precision=0)
        count_field.props(FIELD_PROPS)
        render_button("Find topics", partial(view.start_job, "Finding topics", find_topics))
    view.add_panel(view.graph.list_topics, partial(_render_topics, view))


def _render_topics(view: View, topics: pd.DataFrame) -> None:
    def fetch_posts(uid: str) -> pd.DataFrame:
        return view.context.call_cached(
            view.graph.list_topic_posts, uid, distinct=True, limit=MAX_POSTS
        )

    def select_topic(topic: Row) -> None:
        with details.clear(), render_card(f"Most about “{topic['name']}”"):
            Panel(
                partial(fetch_posts, topic["uid"]),
                lambda posts: render_posts(to_rows(posts), topic["words"].split()),
            )

    if topics.empty:
        render_empty_state("No topics yet", "Press Find topics. It needs posts, and no labels.")
        return
    with render_card():
        render_chart(lambda: charts.trends(_fetch_trends(view)))
    with render_columns(1, 1):
        with render_card("Topics", "Click one for its posts."):
            table = render_table(topics, TOPIC_HEADINGS, select_topic, wide_column="words")
            table.classes("wrapped")
        details = ui.column().classes("panel")
    select_topic(to_rows(topics.head(1))[0])


def _fetch_trends(view: View) -> pd.DataFrame:
    trends = view.context.call_cached(view.graph.trends, view["by"])
    if since := view.get_time_filter("since"):
        trends = trends[trends["period"] >= since]
    if until := view.get_time_filter("until"):
        trends = trends[trends["period"] < until]
    return trends
