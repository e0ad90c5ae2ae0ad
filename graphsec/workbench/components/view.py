"""The state of an open page: its filters, kept in the URL's query, and the panels that use them."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from nicegui import ui

from graphsec.options.base import parse_option
from graphsec.workbench.components.panel import Panel
from graphsec.workbench.components.widgets import FIELD_PROPS
from graphsec.workbench.context import AppContext
from graphsec.workbench.jobs import Job


def build_url(path: str, **query: object) -> str:
    """Return `path` with the non-empty values of `query`."""
    query_string = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{query_string}" if query_string else path


def navigate_to(path: str, **query: object) -> None:
    ui.navigate.to(build_url(path, **query))


def open_account(uid: str) -> None:
    navigate_to("/account", uid=uid)


def open_tree(post_uid: str) -> None:
    navigate_to("/tree", post=post_uid)


class View:
    """One open page. `view[name]` is a filter's value, or an empty string if it is not set."""

    def __init__(self, context: AppContext, path: str, query: dict[str, str]) -> None:
        self.context = context
        self.graph = context.graph
        self._path = path
        self._query = query
        self._panels: list[Panel[Any]] = []

    def __getitem__(self, name: str) -> str:
        return self._query.get(name, "").strip()

    def get_filter(self, name: str) -> str | None:
        return self[name] or None

    def get_time_filter(self, name: str) -> datetime | None:
        """Return a filter as a time, in UTC unless it has an offset."""
        return parse_option(name, self.get_filter(name), datetime | None)

    def add_panel[T](self, fetch_data: Callable[[], T], render_data: Callable[[T], object]) -> None:
        """Render a panel that is refreshed when a filter changes or a job finishes."""
        self._panels.append(Panel(fetch_data, render_data))

    def refresh_panels(self) -> None:
        for panel in self._panels:
            panel.refresh_content()

    def apply_filters(self, **changes: str) -> None:
        self._query |= changes
        ui.navigate.history.replace(f"{self._path}?{urlencode(self._query)}")
        self.refresh_panels()

    def add_text_filter(self, name: str, label: str, placeholder: str = "") -> ui.input:
        """Render a text field, whose value Enter applies."""
        field = ui.input(label, value=self[name], placeholder=placeholder).props(FIELD_PROPS)
        field.on_value_change(lambda event: self._query.update({name: event.value}))
        return field.on("keydown.enter", lambda: self.apply_filters())

    def add_time_filters(self) -> None:
        self.add_text_filter("since", "Since (UTC)", "2024-03-31")
        self.add_text_filter("until", "Before (UTC)", "2024-03-31T14:00")

    def add_toggle_filter(self, name: str, labels: Mapping[str, str]) -> ui.toggle:
        """Render a toggle over the keys of `labels`. The first is the default."""
        if self[name] not in labels:
            self._query[name] = next(iter(labels))
        toggle = ui.toggle(dict(labels), value=self[name]).props("no-caps unelevated")
        return toggle.on_value_change(lambda event: self.apply_filters(**{name: event.value}))

    def start_job(self, title: str, function: Callable[[], object]) -> None:
        """Start a job unless one is running, since the graph allows only one writer."""
        if (job := self.context.job) and not job.is_finished:
            ui.notify(f"{job.title} is still running; wait for it, or stop it.", type="warning")
        else:
            self.context.job = Job(title, function)
