"""The PHEME corpus: `<event>/<rumours or non-rumours>/<root id>/`, with one file per post."""

from collections.abc import Iterator
from functools import partial

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import x, x_v1
from graphsec.ingest.sources.formats.common import Record, make_label_row
from graphsec.ingest.sources.source_file import RawRows, SourceFile
from graphsec.schema.tasks import RUMOUR

_ROOT_POST_DIRECTORIES = ("source-tweets", "source-tweet")
_POST_DIRECTORIES = (*_ROOT_POST_DIRECTORIES, "reactions")
_AUXILIARY_FILES = {"annotation.json", "structure.json", "retweets.json", "who-follows-whom.dat"}
_LABELS = {
    "rumours": "rumour",
    "rumour": "rumour",
    "non-rumours": "non-rumour",
    "nonrumour": "non-rumour",
}


def _get_veracity(annotation: Record) -> str | None:
    if "misinformation" not in annotation:
        return None
    if str(annotation["misinformation"]) == "1":
        return "refuted"
    return "confirmed" if str(annotation.get("true")) == "1" else "unverified"


def _convert_tweet(file: SourceFile, tweet: Record) -> Iterator[RawRows]:
    event_directory, class_directory, root_id, post_directory = ("", "", *file.path_parts)[-5:-1]
    if class_directory not in _LABELS:  # some releases have no class directories
        event_directory = class_directory
    # A tree consists only of the replies in its thread's directory.
    tweet = tweet | dict.fromkeys(("retweeted_status", "quoted_status"))
    *user_rows, (_, post) = x_v1.convert_tweet(tweet)
    yield from user_rows
    parent_id = post.get("parent") if post.get("kind") == "reply" else None
    post["event"] = event_directory.removesuffix("-all-rnr-threads")
    if str(post["id"]) != root_id:
        if str(parent_id) != root_id and not file.find_sibling(f"{parent_id}.json"):
            file.add_note("replies whose parent is not in the thread, attached to the root")
            post |= {"parent": root_id, "basis": "inferred"}
        yield "posts", post | {"kind": "reply"}
    elif post_directory in _ROOT_POST_DIRECTORIES:
        annotation_file = file.find_sibling("../annotation.json")
        annotation = annotation_file.first_record if annotation_file else {}
        post |= {"kind": "original", "parent": None, "quotes": None}
        yield "posts", post | {"veracity": _get_veracity(annotation)}
        if label := _LABELS.get(class_directory) or _LABELS.get(annotation.get("is_rumour", "")):
            yield "labels", make_label_row(root_id, RUMOUR, label)


def _is_post_file(file: SourceFile) -> bool:
    root_id, post_directory = ("", *file.path_parts)[-3:-1]
    return post_directory in _POST_DIRECTORIES and root_id.isdigit() and file.suffix == ".json"


def _matches_file(file: SourceFile) -> bool:
    return _is_post_file(file) or (file.name in _AUXILIARY_FILES and file.path_parts[-2].isdigit())


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    if _is_post_file(file):
        yield from file.convert_records(partial(_convert_tweet, file), file.iter_records())


FORMAT = Format("pheme", _matches_file, _read_file, network=x.NETWORK, escapes_html=True)
