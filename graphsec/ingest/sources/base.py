"""The interface of a file format: a predicate on files, and a reader of raw rows.

    def convert_post(post: dict) -> Iterator[RawRows]:
        yield "users", {"id": post["user"]["id"], "handle": post["user"].get("name")}
        yield "posts", {"id": post["id"], "author": post["user"]["id"], "text": post.get("body")}

    FORMAT = Format(
        "example",
        matches_file=lambda file: {"id", "user", "body"} <= file.first_record.keys(),
        read_file=lambda file: file.convert_records(convert_post, file.iter_records()),
        network="example",
    )

A reader only renames and regroups values. `graphsec.ingest.cleaning` parses and validates them:

- Ids are strings or integers. Counts, coordinates and booleans are native values or strings.
- Timestamps are datetimes, epoch seconds, milliseconds or microseconds, or strings in ISO 8601,
  X's `Wed Oct 10 20:19:24 +0000 2018` or another common format. A relative timestamp such as
  `今天06:09` is resolved against `observed_at`.
- `links` and `hashtags` are lists. If omitted or None, they are extracted from `text`.
- `kind` defaults to "original", or to "repost" if `parent` is set. `basis` defaults to "recorded".
- `received_at` is when the platform first received a post. It is used only to flag backdating.
- Any other key of a user or a post becomes a custom column.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from graphsec.ingest.sources.source_file import RawRows, SourceFile


@dataclass(frozen=True)
class Format:
    """A file format.

    Attributes:
        name: The value of the `format` option.
        matches_file: Tests whether a file has this format. It is called for every file of a
            directory or archive, so it checks the name before the content. A corpus format also
            matches its auxiliary files, and reads no rows from them.
        read_file: Yields the raw rows of a file.
        network: The default network. If None, rows without one require the `network` option.
        timezone: The time zone of naive timestamps. If None, UTC is assumed, with a note.
        escapes_html: Whether text, names and bios contain HTML entities such as `&amp;`.
    """

    name: str
    matches_file: Callable[[SourceFile], bool]
    read_file: Callable[[SourceFile], Iterable[RawRows]]
    network: str | None = None
    timezone: str | None = None
    escapes_html: bool = False
