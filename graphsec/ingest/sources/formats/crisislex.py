"""The labelled posts of CrisisLexT26 and CrisisLexT6, with one file per event."""

import re
from collections.abc import Iterator
from functools import partial

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import csv_rows, x
from graphsec.ingest.sources.formats.common import Record, get_nested, make_label_row
from graphsec.ingest.sources.source_file import RawRows, SourceFile
from graphsec.schema.tasks import WITNESS
from graphsec.utils.strings import fold_keyword

_T26_REQUIRED_COLUMNS = ("tweet_id", "tweet_text", "information_source")
_T6_COLUMNS = ("tweet_id", "tweet", "label")
_COLUMNS = (*_T26_REQUIRED_COLUMNS, *_T6_COLUMNS, "information_type", "informativeness")
_DATA_FILE_SUFFIX = re.compile(r"-(tweets_labeled|ontopic_offtopic)$")
_AUXILIARY_FILE_SUFFIXES = ("-tweetids_entire_period", "-event_description")


def _convert_row(event_columns: Record, row: Record) -> Iterator[RawRows]:
    post_id = x.parse_post_id(row["tweet_id"])
    post = {
        "id": post_id,
        "created_at": x.decode_snowflake_time(post_id),
        "text": row.get("tweet_text") or row.get("tweet"),
        "url": x.make_post_url(post_id),
        "information_source": row.get("information_source"),
        "information_type": row.get("information_type"),
        "informativeness": row.get("informativeness") or row.get("label"),
    }
    yield "posts", post | event_columns
    if source := row.get("information_source"):
        label = "witness" if fold_keyword(source) == "eyewitness" else "other"
        yield "labels", make_label_row(post_id, WITNESS, label)


def _matches_file(file: SourceFile) -> bool:
    return (
        file.stem.endswith(_AUXILIARY_FILE_SUFFIXES)
        or csv_rows.has_columns(file, *_T26_REQUIRED_COLUMNS)
        or (
            csv_rows.has_columns(file, *_T6_COLUMNS)
            and len(csv_rows.get_normalised_names(file)) == len(_T6_COLUMNS)
        )
    )


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    if file.stem.endswith(_AUXILIARY_FILE_SUFFIXES):
        return
    event = _DATA_FILE_SUFFIX.sub("", file.stem)
    description_file = file.find_sibling(f"{event}-event_description.json")
    description = description_file.first_record if description_file else {}
    category = get_nested(description, "categorization", "type")
    event_columns = {"event": event, "event_category": category and category.lower()}
    rows = csv_rows.iter_rows(file, _COLUMNS)
    yield from file.convert_records(partial(_convert_row, event_columns), rows)


FORMAT = Format("crisislex", _matches_file, _read_file, network=x.NETWORK, escapes_html=True)
