"""The context of a source, and the notes and rejections from cleaning one chunk of its rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from graphsec.errors import InputError
from graphsec.ingest.cleaning.column_mapping import PROVENANCE_COLUMNS
from graphsec.schema.tables import REJECTED_ROWS_SCHEMA


@dataclass(frozen=True)
class SourceContext:
    """The metadata and read options that apply to every row of a source.

    Attributes:
        source: The path or description of the source, for messages.
        format: The name of the source's format.
        name: The name of the file or sheet, from which a table or a task may be inferred.
        network: The network of rows that have none.
        timezone: The time zone of naive timestamps.
        dates: "day-first" or "month-first".
        escapes_html: Whether text columns contain HTML entities.
        column_state: Column-level inferences, such as the date order, kept for later chunks.
            A key is (column, inference).
    """

    source: str = ""
    format: str = "table"
    name: str = ""
    network: str | None = None
    timezone: str | None = None
    dates: str | None = None
    escapes_html: bool = False
    column_state: dict[tuple[str, str], Any] = field(default_factory=dict)


class CleaningDiagnostics:
    """The notes and rejections of one chunk. A `mask` is a Boolean series over `raw_rows`."""

    def __init__(self, raw_rows: pl.DataFrame, context: SourceContext) -> None:
        self.raw_rows = raw_rows
        self.context = context
        self.notes: Counter[str] = Counter()
        self._reasons = pl.repeat(None, raw_rows.height, dtype=pl.String, eager=True)

    def reject_rows(self, mask: pl.Series, reason: str) -> None:
        """Reject the rows in `mask`. A row that is already rejected keeps its first reason."""
        if mask.any():
            self._reasons.scatter((mask & self._reasons.is_null()).arg_true(), reason)

    def add_note(self, mask: pl.Series, note: str) -> None:
        """Count the rows in `mask` under `note`, except rejected rows."""
        if row_count := int((mask & self._reasons.is_null()).sum()):
            self.notes[note] += row_count

    def note_invalid_values(self, mask: pl.Series, raw_values: pl.Series, problem: str) -> None:
        """Count values that are set to null, and quote the source's first one as an example."""
        mask = mask & self._reasons.is_null()
        if mask.any():
            row_index = mask.arg_true()[0]
            _, line = self._get_provenance(row_index)
            example = f"such as {str(raw_values[row_index])[:40]!r}, line {line}"
            example = self.context.column_state.setdefault((raw_values.name, problem), example)
            note = f"{raw_values.name} values that are {problem}, set to null ({example})"
            self.add_note(mask, note)

    def create_error(self, row_index: int, cause: str) -> InputError:
        """Return an error that names the source and line of the row at `row_index`."""
        source, line = self._get_provenance(row_index)
        return InputError(f"{source}, line {line}: {cause}.")

    def drop_rejected_rows(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.filter(self._reasons.is_null())

    def get_rejected_rows(self) -> pl.DataFrame:
        """Return the rejected rows in `REJECTED_ROWS_SCHEMA`, with raw values as JSON."""
        is_rejected = self._reasons.is_not_null()
        if not is_rejected.any():
            return pl.DataFrame(schema=REJECTED_ROWS_SCHEMA)
        rows = self.raw_rows.filter(is_rejected)
        return rows.select(
            source=pl.col("_source") if "_source" in rows else pl.lit(self.context.source),
            line=pl.col("_line"),
            reason=self._reasons.drop_nulls(),
            record=pl.struct(pl.exclude(PROVENANCE_COLUMNS)).struct.json_encode(),
        )

    def _get_provenance(self, row_index: int) -> tuple[str, int]:
        rows = self.raw_rows
        source = rows["_source"][row_index] if "_source" in rows else self.context.source
        return source, rows["_line"][row_index]
