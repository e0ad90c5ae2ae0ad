"""The Identities page: review account links, with both profiles and the evidence."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
from nicegui import ui

from graphsec.charts.weights import draw_weights
from graphsec.options.linking import LinkMethod, LinkOptions
from graphsec.workbench.components.cards import render_profile
from graphsec.workbench.components.panel import Panel, render_chart
from graphsec.workbench.components.review_list import (
    DEBOUNCE_SECONDS,
    MAX_ENTRIES,
    ReviewEntry,
    ReviewList,
    VerdictChoice,
)
from graphsec.workbench.components.table import render_table
from graphsec.workbench.components.upload import FileUpload
from graphsec.workbench.components.view import View
from graphsec.workbench.components.widgets import (
    FIELD_PROPS,
    render_button,
    render_card,
    render_columns,
    render_empty_state,
    render_tag,
    render_toolbar,
)
from graphsec.workbench.pages.accounts import render_positions
from graphsec.workbench.rows import Row, fill_handles, get_uid, to_rows

if TYPE_CHECKING:
    from graphsec.analysis.linking.explanation import Explanation

METHODS = [method.value for method in LinkMethod]
LIST_LABELS = {"proposed": "Likeliest", "review": "Most useful to judge", "judged": "Judged"}
VERDICT_CHOICES = [
    VerdictChoice("y", "accepted", "Same person", "positive"),
    VerdictChoice("n", "rejected", "Not the same", "negative"),
]
VERDICTS = [choice.verdict for choice in VERDICT_CHOICES]
LOCATION_CHECK_CLASSES = {"confirmed": "success", "contradicted": "warning"}
NEIGHBOUR_HEADINGS = {"handle_a": "Friend", "handle_b": "Linked to", "status": "Link"}
COLOCATION_HEADINGS = {"time_a": "First (UTC)", "time_b": "Second (UTC)", "km": "km apart"}
CANDIDATE_HEADINGS = {
    "account": "Account",
    "other": "Might instead be",
    "handle": "Handle",
    "score": "Score",
}
MIN_ABSOLUTE_WEIGHT = 0.01


def render_page(view: View) -> None:
    def fetch_pairs() -> list[Row]:
        if view["list"] == "review":
            pairs = view.graph.review(limit=MAX_ENTRIES)
        else:
            statuses = VERDICTS if view["list"] == "judged" else ["proposed"]
            pairs = view.graph.list_links(statuses, limit=MAX_ENTRIES)
        return to_rows(pairs)

    with render_toolbar():
        view.add_toggle_filter("list", LIST_LABELS)
        ui.space()
        render_button("Link two networks…", partial(_open_link_dialog, view), is_primary=False)
    view.add_panel(fetch_pairs, partial(_render_pairs, view))


def _open_link_dialog(view: View) -> None:
    def render_form(status: Row) -> None:
        networks = status["networks"]
        if len(networks) < 2:
            notice = "Linking needs the accounts of two networks; load them first."
            ui.label(notice).classes("notice")
            return
        with render_toolbar():
            select_a = ui.select(networks, label="First network", value=networks[0])
            select_b = ui.select(networks, label="Second network", value=networks[1])
            method_select = ui.select(METHODS, label="Method", value=LinkOptions.method.value)
            for select in (select_a, select_b, method_select):
                select.props(FIELD_PROPS)
        seed_upload = FileUpload("Drop known pairs here, unless they are loaded")

        def link_networks() -> None:
            view.graph.link(
                select_a.value, select_b.value, seed_upload.last_path, method=method_select.value
            )

        def submit_form() -> None:
            view.start_job("Linking", link_networks)
            dialog.close()

        render_button("Link", submit_form)

    subtitle = "Earlier proposals are replaced. Your verdicts stay, and guide it."
    with (
        ui.context.client.content,
        ui.dialog(value=True) as dialog,
        render_card("Link two networks", subtitle),
    ):
        Panel(lambda: view.context.call_cached(view.graph.status), render_form)


def _render_pairs(view: View, pairs: list[Row]) -> None:
    def save_verdict(entry: ReviewEntry, verdict: str | None) -> None:
        methods = {
            "accepted": view.graph.accept_link,
            "rejected": view.graph.reject_link,
            None: view.graph.undo_link,
        }
        methods[verdict](*_get_uids(entry.row))

    if not pairs and view["list"] == "judged":
        render_empty_state("No verdicts yet", "Accept or reject some proposed links.")
    elif not pairs:
        render_empty_state(
            "No links to review",
            "Link two networks, and the pairs that may be one person will be listed here.",
            ("Link two networks…", partial(_open_link_dialog, view)),
        )
    else:
        entries = [
            ReviewEntry(
                pair,
                title=pair["handle_a"] or pair["id_a"],
                subtitle=f"and {pair['handle_b'] or pair['id_b']}",
                score=pair["score"],
                verdict=pair["status"] if pair["status"] in VERDICTS else None,
            )
            for pair in pairs
        ]
        ReviewList(entries, VERDICT_CHOICES, save_verdict, partial(_render_pair, view))


def _get_uids(pair: Row) -> list[str]:
    return [get_uid(pair, f"id_{side}", f"network_{side}") for side in "ab"]


def _render_pair(view: View, entry: ReviewEntry) -> None:
    uids = _get_uids(entry.row)
    Panel(lambda: to_rows(view.graph.get_accounts(uids)), _render_profiles, DEBOUNCE_SECONDS)
    # `explain` is slower, so it is debounced for longer.
    Panel(lambda: view.graph.explain(*uids), partial(_render_evidence, view), 5 * DEBOUNCE_SECONDS)


def _render_profiles(accounts: list[Row]) -> None:
    with render_columns(1, 1):
        for account in accounts:
            with render_card():
                render_profile(account, show_missing=True)


def _render_evidence(view: View, explanation: Explanation) -> None:
    with render_columns(1, 1):
        _render_weights(explanation)
        render_positions(view, explanation.a, explanation.b)
    with render_columns(1, 1):
        neighbours = fill_handles(explanation.friends, "_a", "_b")
        _render_table_card("Shared linked friends", neighbours, NEIGHBOUR_HEADINGS)
        _render_table_card(
            "Positions at the same times", explanation.colocations, COLOCATION_HEADINGS
        )
    _render_table_card("Runners-up", explanation.runners_up, CANDIDATE_HEADINGS)


def _render_weights(explanation: Explanation) -> None:
    weights = explanation.evidence[explanation.evidence["weight"].abs() >= MIN_ABSOLUTE_WEIGHT]
    with render_card():
        if weights.empty:
            ui.label("No weights were stored for this pair.").classes("muted")
        else:
            title = "What counted, in log-odds"
            render_chart(lambda: draw_weights(weights["evidence"], weights["weight"], title))
        ui.space()
        with render_toolbar():
            render_tag(f"method: {explanation.method or 'none'}")
            outcome = explanation.location_check
            render_tag(f"location check: {outcome}", LOCATION_CHECK_CLASSES.get(outcome, ""))


def _render_table_card(title: str, rows: pd.DataFrame, headings: dict[str, str]) -> None:
    with render_card(title, "None" if rows.empty else f"{len(rows):,}"):
        if not rows.empty:
            render_table(rows, headings, page_size=4)
