"""The options of `export`, `to_networkx`, `to_pyg` and `to_gensim`."""

from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from graphsec.errors import InputError
from graphsec.options.base import Choice, Identifier, Options
from graphsec.schema.tasks import get_task


class TableFormat(Choice):
    CSV = "csv"
    TSV = "tsv"
    JSONL = "jsonl"
    PARQUET = "parquet"


class SelectionOptions(Options):
    """Which users and posts to export.

    `posts`, `accounts` and `query` give the start nodes, which default to the entire graph. The
    other fields are filters on those nodes.
    """

    posts: tuple[Identifier, ...] = ()
    accounts: tuple[Identifier, ...] = ()
    query: str | None = None
    parameters: dict[str, Any] | None = None
    network: str | None = None
    event: str | None = None
    label: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def get_criteria(self) -> dict[str, Any]:
        """Return the non-empty selection fields by name, without the fields of a subclass."""
        names = (field.name for field in fields(SelectionOptions))
        return {name: value for name in names if (value := getattr(self, name))}


class ExportOptions(SelectionOptions):
    path: Path
    format: TableFormat | None = None
    table: str | None = None
    pseudonymise: bool = False
    key_file: Path | None = None
    text: bool = True

    def __post_init__(self) -> None:
        if self.key_file is not None and not self.pseudonymise:
            raise InputError("`key_file` requires `pseudonymise=True`.")


class NetworkxOptions(SelectionOptions):
    relationships: tuple[str, ...] | None = None


class PygOptions(NetworkxOptions):
    task: str | None = None

    def __post_init__(self) -> None:
        if self.task is not None:
            get_task(self.task)
