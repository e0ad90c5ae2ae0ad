"""The YouTube Spam Collection: labelled comments, with one file per video."""

from collections.abc import Iterator
from functools import partial

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import csv_rows
from graphsec.ingest.sources.formats.common import Record, format_integer, make_label_row
from graphsec.ingest.sources.source_file import RawRows, SourceFile
from graphsec.schema.tasks import ANOMALY

_REQUIRED_COLUMNS = ("comment_id", "author", "content")
_COLUMNS = (*_REQUIRED_COLUMNS, "date", "class")
_LABELS = {"1": "abnormal", "0": "normal"}


def _convert_row(file: SourceFile, row: Record) -> Iterator[RawRows]:
    # The corpus has no account ids, so the display name is used as the id.
    post_id, author, text = row["comment_id"], row["author"], row["content"]
    if not (author or text):
        raise ValueError("the record has neither an author nor a text")
    yield "posts", {"id": post_id, "author": author, "created_at": row.get("date"), "text": text}
    if author:
        yield "users", {"id": author, "name": author}
    if label := _LABELS.get(format_integer(row.get("class"))):
        yield "labels", make_label_row(post_id, ANOMALY, label)
    else:
        file.add_note("comments whose class is neither 0 nor 1, left unlabelled")


def _matches_file(file: SourceFile) -> bool:
    return csv_rows.has_columns(file, *_REQUIRED_COLUMNS)


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    return file.convert_records(partial(_convert_row, file), csv_rows.iter_rows(file, _COLUMNS))


FORMAT = Format("youtube-spam", _matches_file, _read_file, network="youtube", escapes_html=True)
