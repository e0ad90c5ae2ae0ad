"""SNAP's edge lists and check-ins: whitespace-separated fields without a header."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

import polars as pl

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.source_file import RawRows, SourceFile

_EDGE_LINE = re.compile(r"\s*\d+[ \t]+\d+(?:[ \t]+[-+.\w]+){0,2}\s*")
_CHECKIN_LINE = re.compile(r"\s*\d+\s+\d{4}-\d\d-\d\dT[\d:]+Z?(?:\s+-?[\d.]+){2}(?:\s+\S+)?\s*")
# Only these two datasets use the same ids in all their files, so only they imply a network.
_NETWORK_NAME = re.compile(r"gowalla|brightkite", re.IGNORECASE)
_SAMPLE_LINES = 20


def _matches_file(line_pattern: re.Pattern[str], file: SourceFile) -> bool:
    """Return whether the first line and a majority of the sampled lines match `line_pattern`."""
    lines = (line for line in file.head_text.splitlines() if line.strip() and line[0] != "#")
    matches = [bool(line_pattern.fullmatch(line)) for line in islice(lines, _SAMPLE_LINES)]
    # A first line that does not match is the header of a standard table.
    return bool(matches) and matches[0] and sum(matches) * 2 > len(matches)


def _read_file(table: str, column_names: list[str], file: SourceFile) -> Iterator[RawRows]:
    match = None if file.options.network else _NETWORK_NAME.search(file.name)
    for frame in file.iter_headerless_frames(column_names):
        yield table, frame.with_columns(network=pl.lit(match[0].lower())) if match else frame


EDGES_FORMAT = Format(
    "snap-edges",
    partial(_matches_file, _EDGE_LINE),
    partial(_read_file, "follows", ["source", "target"]),
)
CHECKINS_FORMAT = Format(
    "snap-checkins",
    partial(_matches_file, _CHECKIN_LINE),
    partial(_read_file, "checkins", ["user", "time", "lat", "lon"]),
    timezone="UTC",
)
