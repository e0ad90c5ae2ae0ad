"""The result of a load: its row counts and notes."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path

import pandas as pd

from graphsec.schema.tables import Batch

MAX_LISTED_SOURCES = 30


@dataclass
class RowCounts:
    """Each row that is read is loaded (it has new data), a duplicate, or rejected."""

    read: int = 0
    loaded: int = 0
    rejected: int = 0

    @property
    def duplicate(self) -> int:
        return self.read - self.loaded - self.rejected

    def to_dict(self) -> dict[str, int]:
        return asdict(self) | {"duplicate": self.duplicate}

    def __str__(self) -> str:
        return (
            f"{self.read:,} read = {self.loaded:,} loaded + {self.duplicate:,} duplicate "
            f"+ {self.rejected:,} rejected"
        )


@dataclass(repr=False)
class LoadReport:
    """The result of `Graph.load`.

    Attributes:
        tables: The row counts of each standard table.
        sources: The number of rows read for each (source, format, table).
        notes: The number of occurrences of each repair or assumption.
        rejected_file: The CSV file of the rejected rows, if there are any.
        skipped: Whether the same files were loaded before with the same options.
        dry_run: Whether the sources were only read.
    """

    tables: dict[str, RowCounts] = field(default_factory=lambda: defaultdict(RowCounts))
    sources: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    rejected_file: Path | None = None
    skipped: bool = False
    dry_run: bool = False

    @property
    def total(self) -> RowCounts:
        """The sum of the row counts over all tables."""
        return RowCounts(
            read=sum(counts.read for counts in self.tables.values()),
            loaded=sum(counts.loaded for counts in self.tables.values()),
            rejected=sum(counts.rejected for counts in self.tables.values()),
        )

    def add_batch(self, batch: Batch) -> None:
        """Count the notes, the read rows and the rejected rows of `batch`."""
        self.notes.update(batch.notes)
        if row_count := len(batch.rows) + len(batch.rejected):
            self.tables[batch.table].read += row_count
            self.tables[batch.table].rejected += len(batch.rejected)
            self.sources[batch.source, batch.format, batch.table] += row_count

    def to_run_counts(self) -> dict[str, object]:
        """Return the `counts` of the load's `:Run`."""
        return {
            "tables": {name: counts.to_dict() for name, counts in self.tables.items()},
            "notes": +self.notes,
            "rejected_file": self.rejected_file and str(self.rejected_file),
        }

    def __str__(self) -> str:
        if self.skipped:
            return (
                "These files were loaded before with the same options; `force=True` loads them "
                "again."
            )
        lines = self._format_sources() if self.dry_run else self._format_tables()
        return "\n".join([*lines, *self._format_notes()])

    def __repr__(self) -> str:
        if self.skipped:
            return "<LoadReport: skipped, loaded before>"
        if self.dry_run:
            total = self.total
            return f"<LoadReport: dry run, {total.read:,} read, {total.rejected:,} rejected>"
        return f"<LoadReport: {self.total}>"

    def _repr_html_(self) -> str:
        if self.skipped or self.dry_run or not self.tables:
            return f"<pre>{escape(str(self))}</pre>"
        table = pd.DataFrame({name: counts.to_dict() for name, counts in self.tables.items()}).T
        paragraphs = (f"<p>{escape(line)}</p>" for line in self._format_notes())
        return table.to_html() + "".join(paragraphs)

    def _format_tables(self) -> list[str]:
        return [f"{name}: {counts}" for name, counts in self.tables.items()] or ["No rows."]

    def _format_sources(self) -> list[str]:
        lines = [
            f"{source or 'data frame'}: {row_count:,} rows of {table}, read as {format}"
            for (source, format, table), row_count in self.sources.items()
        ]
        if len(lines) > MAX_LISTED_SOURCES:
            lines[MAX_LISTED_SOURCES:] = [f"... and {len(lines) - MAX_LISTED_SOURCES:,} more"]
        total = self.total
        return [*lines, f"{total.read:,} read, {total.rejected:,} rejected. Nothing was stored."]

    def _format_notes(self) -> list[str]:
        lines = [f"Note: {note}: {count:,}." for note, count in (+self.notes).items()]
        if self.rejected_file:
            lines.append(f"The rejected rows, each with its reason, are in {self.rejected_file}.")
        return lines
