"""The options that control how a source is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    """The `Graph.load` parameters that affect parsing.

    The load fingerprint hashes the names and values of these fields, so renaming or adding one
    invalidates every stored fingerprint.
    """

    network: str | None = None
    format: str | None = None
    table: str | None = None
    timezone: str | None = None
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # standard name -> source name
    dates: str | None = None  # "day-first" or "month-first", for dates such as 03/04/2020
