"""Basic widgets. They render data as plain text, never as HTML."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from nicegui import ui

FIELD_PROPS = "outlined dense bg-color=white"


@contextmanager
def render_card(title: str = "", subtitle: str = "") -> Iterator[ui.column]:
    with ui.column().classes("card") as card:
        if title:
            with ui.row().classes("heading"):
                ui.label(title).classes("title").props("role=heading aria-level=2")
                ui.label(subtitle).classes("muted")
        yield card


def render_columns(*relative_widths: int) -> ui.grid:
    """Render a grid, whose columns are stacked in a narrow window."""
    template = " ".join(f"minmax(0, {width}fr)" for width in relative_widths)
    return ui.grid(columns=template).classes("columns")


def render_toolbar() -> ui.row:
    return ui.row().classes("toolbar")


def render_button(label: str, on_click: Callable[[], object], *, is_primary: bool = True) -> None:
    style = "unelevated" if is_primary else "outline"
    ui.button(label, on_click=lambda: on_click()).props(f"no-caps {style}")


def render_empty_state(
    title: str, hint: str, button: tuple[str, Callable[[], object]] | None = None
) -> None:
    """Render a placeholder with a `hint` at the next step, and a button's label and handler."""
    with ui.column().classes("card empty"):
        ui.label(title).classes("title")
        ui.label(hint).classes("muted")
        if button:
            render_button(*button)


def render_metrics(metrics: Mapping[str, object]) -> None:
    with ui.row().classes("metrics"):
        for name, value in metrics.items():
            with ui.column().classes("card"):
                ui.label(format_value(value) or "–").classes("metric")
                ui.label(name).classes("muted")


def render_properties(properties: Mapping[str, object]) -> None:
    """Render names and values in two columns, without the empty values."""
    with ui.grid(columns="max-content minmax(0, 1fr)").classes("properties"):
        for name, value in properties.items():
            if text := format_value(value):
                ui.label(name).classes("muted")
                ui.label(text)


def render_tag(text: str, css_class: str = "") -> ui.label:
    return ui.label(text).classes(f"tag {css_class}")


def format_value(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.0f}" if value.is_integer() else f"{value:,.2f}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
        case list():
            return ", ".join(map(format_value, value))
    return str(value)
