"""Find a table's header row, which titles and comments may precede."""

from collections.abc import Collection, Sequence

from graphsec.ingest.cleaning.column_mapping import (
    ALL_COLUMN_ALIASES,
    PROVENANCE_COLUMNS,
    normalise_header,
)

SEARCH_ROWS = 40
_MAX_NAME_LENGTH = 99

type Row = Sequence[str | None]


def find_header_index(rows: Sequence[Row], mapped_names: Collection[str]) -> int:
    """Return the index of the first row with the most recognised column names.

    If no row has two (or one, in a single-column table), return the index of the first row with at
    least half as many non-empty cells as the widest row.
    """
    name_counts = [count_recognised_names(row, mapped_names) for row in rows]
    widths = [0 if _is_comment(row) else count_non_empty_cells(row) for row in rows]
    if max(name_counts) >= min(2, max(*widths, 1)):
        return name_counts.index(max(name_counts))
    return next(index for index, width in enumerate(widths) if 2 * width >= max(widths))


def count_recognised_names(row: Row, mapped_names: Collection[str]) -> int:
    """Count the cells that are standard column names or synonyms, plus those in `mapped_names`."""
    names = {normalise_header(cell) for cell in row if cell and len(cell) <= _MAX_NAME_LENGTH}
    return len(names & ALL_COLUMN_ALIASES) + len(names & set(map(normalise_header, mapped_names)))


def count_non_empty_cells(row: Row) -> int:
    return sum(bool(cell and cell.strip()) for cell in row)


def make_column_names(header: Row) -> list[str]:
    """Return a unique, stripped name for each cell. An empty cell becomes `column_<number>`."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = (cell or "").strip().strip("\ufeff") or f"column_{number}"
        if name == "*" or name.startswith("^"):  # Polars interprets these as selectors
            name = f"_{name}"
        while name in names or name in PROVENANCE_COLUMNS:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


def _is_comment(row: Row) -> bool:
    return bool(row and row[0] and row[0].startswith("#"))
