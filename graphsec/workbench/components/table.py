"""A table with server-side sorting and pagination."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
from nicegui import background_tasks, run, ui

from graphsec.workbench.components.widgets import format_value
from graphsec.workbench.rows import Row, to_rows

MAX_CELL_LENGTH = 400


def render_table(
    frame: pd.DataFrame,
    headings: Mapping[str, str],
    on_click: Callable[[Row], object] | None = None,
    *,
    page_size: int = 10,
    wide_column: str = "",
    add_columns: Callable[[pd.DataFrame], pd.DataFrame] = lambda page: page,
) -> ui.table:
    """Render the columns of `frame` that `headings` names.

    Args:
        on_click: Receives the clicked row, with all columns of `frame`.
        wide_column: The column that takes the remaining width.
        add_columns: Adds to one page the columns that are too slow to compute for every row.
    """
    frame = frame.reset_index(drop=True)
    # The fields are numbered, because NiceGUI evaluates the value of a key that starts with ":".
    fields = {f"c{index}": name for index, name in enumerate(headings)}
    columns = [
        {"name": field, "field": field, "label": headings[name]}
        | {"classes": "wide" if name == wide_column else ""}
        | _get_column_style(frame.get(name))
        for field, name in fields.items()
    ]
    initial_pagination = {"page": 1, "rowsPerPage": page_size, "rowsNumber": len(frame)}
    table = ui.table(
        rows=[],
        columns=columns,
        row_key="row",
        pagination=initial_pagination,
        pagination_controls=len(frame) > page_size,
    )
    table.props("flat dense hide-no-data").props["rows-per-page-options"] = [page_size]

    def format_page(pagination: dict[str, Any]) -> list[Row]:
        sorted_frame = frame
        if sort_column := fields.get(pagination.get("sortBy") or ""):
            sorted_frame = frame.sort_values(sort_column, ascending=not pagination["descending"])
        start = (pagination["page"] - 1) * page_size
        page = add_columns(sorted_frame[start : start + page_size])
        return [
            {"row": index}
            | {field: format_value(row[name])[:MAX_CELL_LENGTH] for field, name in fields.items()}
            for index, row in zip(page.index.tolist(), to_rows(page), strict=True)
        ]

    async def show_page(pagination: dict[str, Any]) -> None:
        rows = await run.io_bound(format_page, pagination)
        if not table.is_deleted:
            table.rows, table.pagination = rows, initial_pagination | pagination

    background_tasks.create(show_page(initial_pagination), name="table")
    table.on("request", lambda event: show_page(event.args["pagination"]), ["pagination"])
    if on_click:
        table.on(
            "rowClick",
            lambda event: on_click(to_rows(frame.loc[[event.args]])[0]),
            js_handler="(_, row) => emit(row.row)",
        )
    return table


def _get_column_style(values: pd.Series | None) -> dict[str, Any]:
    """Return Quasar's column properties. A column from `add_columns` has no `values` to sort."""
    if values is None:
        return {"align": "left"}
    if values.dtype.kind in "iuf":
        return {"align": "right", "sortable": True, "sortOrder": "da"}  # descending first
    return {"align": "left", "sortable": True, "sortOrder": "ad"}
