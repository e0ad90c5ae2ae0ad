"""The Data page: the graph's counts, forms to load and collect, and the load history."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from nicegui import ui

from graphsec.errors import InputError
from graphsec.workbench.components.panel import Panel
from graphsec.workbench.components.table import render_table
from graphsec.workbench.components.upload import FileUpload
from graphsec.workbench.components.view import View
from graphsec.workbench.components.widgets import (
    FIELD_PROPS,
    render_button,
    render_card,
    render_columns,
    render_empty_state,
    render_metrics,
    render_toolbar,
)
from graphsec.workbench.rows import Row, to_rows

STATUS_LABELS = {
    "users": "accounts",
    "posts": "posts",
    "trees": "trees",
    "follows": "follows",
    "checkins": "check-ins",
    "visits": "visits",
    "account_links": "account links",
}
OPTION_LABELS = {"network": "Network", "table": "Table", "timezone": "Time zone", "task": "Task"}
PLATFORM_LABELS = {"bluesky": "Bluesky", "mastodon": "Mastodon", "x": "X"}
ROW_COUNTS = ("read", "loaded", "duplicate", "rejected")
LOAD_HEADINGS = {
    "started_at": "Began (UTC)",
    "files": "Files",
    "tables": "Tables",
    **{name: name.capitalize() for name in (*ROW_COUNTS, "status")},
}
REJECTED_HEADINGS = {"source": "File", "line": "Line", "reason": "Reason", "record": "Row"}
MAX_LOADS = 200
MAX_REJECTED_ROWS = 1_000


def render_page(view: View) -> None:
    def fetch_loads() -> list[Row]:
        runs = view.graph.list_runs("load", limit=MAX_LOADS)
        return [_summarise_load(run) for run in to_rows(runs)]

    view.add_panel(lambda: view.context.call_cached(view.graph.status), _render_status)
    with render_columns(3, 2):
        _render_load_form(view)
        _render_collect_form(view)
    view.add_panel(fetch_loads, _render_loads)


def _render_status(status: Row) -> None:
    if status["users"] or status["posts"]:
        render_metrics({label: status[name] for name, label in STATUS_LABELS.items()})
        networks = ", ".join(status["networks"]) or "none with accounts"
        ui.label(f"Networks: {networks}").classes("muted")
    else:
        hint = "Load a file or collect some posts below. For synthetic data, run the demo command."
        render_empty_state("The graph is empty", hint)
    if status["unfinished"]:
        commands = ", ".join(status["unfinished"])
        ui.label(f"Still running, or to be run again: {commands}.").classes("notice")


def _render_load_form(view: View) -> None:
    def load_sources() -> object:
        sources = [*upload.paths, *filter(None, [path_field.value.strip()])]
        options: dict[str, Any] = {
            name: field.value.strip() or None for name, field in option_fields.items()
        }
        return view.graph.load(*sources, **options)

    with render_card("Load", "Platform exports, research corpora and plain tables."):
        upload = FileUpload("Drop files here, or press +", multiple=True)
        expansion = ui.expansion("Options, for files that do not state their network or time zone")
        with expansion.props("dense header-class=muted"), render_toolbar():
            option_fields = {
                name: ui.input(label).props(FIELD_PROPS).style("width: 130px")
                for name, label in OPTION_LABELS.items()
            }
        with render_toolbar():
            path_field = ui.input("Or a file or directory on this machine")
            path_field.props(FIELD_PROPS).classes("grow")
            render_button("Load", partial(view.start_job, "Loading", load_sources))


def _render_collect_form(view: View) -> None:
    def collect_posts() -> object:
        if not keywords_field.value.strip():
            raise InputError("`search` is empty; enter the words to collect posts for.")
        return view.graph.collect(
            platform_toggle.value,
            search=keywords_field.value,
            requests=int(requests_field.value or 1),
            budget=budget_field.value,
        )

    with render_card("Collect", "Sends your keywords to the platform."):
        with render_toolbar():
            platform_toggle = ui.toggle(PLATFORM_LABELS, value="bluesky")
            platform_toggle.props("no-caps unelevated")
            requests_field = ui.number("Requests", value=20, min=1, precision=0)
            requests_field.props(FIELD_PROPS).style("width: 96px")
            budget_field = ui.number("Budget, US$", min=0).props(FIELD_PROPS)
            budget_field.bind_visibility_from(platform_toggle, "value", value="x")
        note = "Credentials come from environment variables, as for the collect command."
        ui.label(note).classes("muted")
        ui.space()
        with render_toolbar():
            keywords_field = ui.input("Keywords").props(FIELD_PROPS).classes("grow")
            render_button("Collect", partial(view.start_job, "Collecting", collect_posts))


def _summarise_load(run: Row) -> Row:
    """Add the columns of `LOAD_HEADINGS`, and `rejected_file`, to a row of `Graph.list_runs`."""
    counts = json.loads(run["counts"] or "{}")
    tables = counts.get("tables", {})
    file_names = ", ".join(Path(file).name for file in run["files"]) or "data frames"
    omitted_count = run["file_count"] - len(run["files"])
    return {
        **run,
        **{name: sum(table[name] for table in tables.values()) for name in ROW_COUNTS},
        "files": f"{file_names} and {omitted_count:,} more" if omitted_count else file_names,
        "tables": ", ".join(tables),
        "rejected_file": counts.get("rejected_file"),
    }


def _render_loads(loads: list[Row]) -> None:
    def select_load(load: Row) -> None:
        with details.clear():
            if path := load["rejected_file"]:
                Panel(partial(_read_rejected_rows, Path(path)), partial(_render_rejected, load))

    if not loads:
        return
    subtitle = "Read = loaded + duplicate + rejected. Click one for its rejected rows."
    with render_card("Loads", subtitle):
        render_table(
            pd.DataFrame(loads), LOAD_HEADINGS, select_load, page_size=5, wide_column="files"
        )
    details = ui.column().classes("panel")
    select_load(next((load for load in loads if load["rejected_file"]), loads[0]))


def _read_rejected_rows(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise InputError(f"The file of rejected rows, {path}, does not exist on this machine.")
    rows = pd.read_csv(path, nrows=MAX_REJECTED_ROWS, dtype=str, keep_default_na=False)
    return rows.assign(source=[Path(source).name for source in rows["source"]])


def _render_rejected(load: Row, rows: pd.DataFrame) -> None:
    prefix = f"The first {len(rows):,} of " if len(rows) < load["rejected"] else ""
    subtitle = "{rejected:,} from {files}. All are in {rejected_file}".format_map(load)
    with render_card("Rejected rows", prefix + subtitle):
        render_table(rows, REJECTED_HEADINGS, page_size=5, wide_column="reason").classes("wrapped")
