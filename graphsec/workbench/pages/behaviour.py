"""The Behaviour page: account clusters and unusual accounts."""

from functools import partial

import pandas as pd
from nicegui import ui

from graphsec import charts
from graphsec.options.behaviour import BehaviourOptions, ClusteringMethod
from graphsec.workbench.components.panel import Panel, render_chart
from graphsec.workbench.components.table import render_table
from graphsec.workbench.components.view import View, open_account
from graphsec.workbench.components.widgets import (
    FIELD_PROPS,
    render_button,
    render_card,
    render_columns,
    render_empty_state,
    render_toolbar,
)
from graphsec.workbench.rows import fill_handles, get_uid

METHODS = [method.value for method in ClusteringMethod]
CLUSTER_HEADINGS = {"cluster": "Cluster", "size": "Accounts", "description": "What sets it apart"}
ACCOUNT_HEADINGS = {
    "handle": "Account",
    "network": "Network",
    "cluster": "Cluster",
    "reason": "Why",
}
MAX_UNUSUAL_ACCOUNTS = 1_000
MAX_ACCOUNTS_PER_CLUSTER = 300


def render_page(view: View) -> None:
    def cluster_accounts() -> None:
        view.graph.behaviour(method_select.value, int(count_field.value or 0) or None)

    with render_toolbar():
        method_select = ui.select(METHODS, label="Method", value=BehaviourOptions.method.value)
        method_select.props(FIELD_PROPS)
        count_field = ui.number("Clusters", placeholder="from the data", min=1, precision=0)
        count_field.props(FIELD_PROPS)
        render_button("Cluster accounts", partial(view.start_job, "Clustering", cluster_accounts))
    view.add_panel(view.graph.list_clusters, partial(_render_clusters, view))


def _render_clusters(view: View, clusters: pd.DataFrame) -> None:
    def fetch_unusual_accounts() -> pd.DataFrame:
        return view.context.call_cached(
            view.graph.list_unusual_accounts, limit=MAX_UNUSUAL_ACCOUNTS
        )

    def build_chart() -> charts.Chart:
        members = view.context.call_cached(
            view.graph.list_cluster_accounts, limit=MAX_ACCOUNTS_PER_CLUSTER
        )
        accounts = [fetch_unusual_accounts(), members[~members["unusual"]]]
        return charts.behaviour(pd.concat(accounts, ignore_index=True))

    if clusters.empty:
        hint = "Press Cluster accounts. It uses posts, visits and profiles."
        render_empty_state("No clusters yet", hint)
        return
    with render_card("Clusters"):
        table = render_table(clusters, CLUSTER_HEADINGS, page_size=6, wide_column="description")
        table.classes("wrapped")
    with render_columns(2, 3):
        with render_card():
            render_chart(build_chart, open_account)
            if clusters["size"].max() > MAX_ACCOUNTS_PER_CLUSTER:
                note = f"Drawn from {MAX_ACCOUNTS_PER_CLUSTER} accounts of each cluster."
                ui.label(note).classes("muted")
        subtitle = f"The first {MAX_UNUSUAL_ACCOUNTS:,} at most. Click one for its posts."
        with render_card("Unusual accounts", subtitle):
            Panel(fetch_unusual_accounts, _render_unusual_accounts)


def _render_unusual_accounts(accounts: pd.DataFrame) -> None:
    if accounts.empty:
        ui.label("No account differs from the others, or from its history.").classes("muted")
        return
    render_table(
        fill_handles(accounts),
        ACCOUNT_HEADINGS,
        lambda account: open_account(get_uid(account)),
        page_size=5,
        wide_column="reason",
    ).classes("wrapped")
