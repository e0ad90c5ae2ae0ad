"""The full text of long posts, which an X archive stores in `note-tweet.js` under unrelated ids."""

import html
import re
from collections import defaultdict
from datetime import datetime, timedelta

from graphsec.ingest.sources.formats.common import Record
from graphsec.ingest.sources.source_file import RECORD_ERRORS, SourceFile

_MAX_TIME_DIFFERENCE = timedelta(seconds=5)  # a note is created just before its post
_PREFIX_LENGTH = 30


class LongPostIndex:
    """Matches posts to notes by timestamp and text prefix. A thread's timestamps can be equal."""

    def __init__(self, notes_file: SourceFile | None) -> None:
        self._notes_by_prefix: dict[str, list[tuple[datetime, Record]]] = defaultdict(list)
        if notes_file is None:
            return
        for record in notes_file.iter_records():
            try:
                created_at = datetime.fromisoformat(record["noteTweet"]["createdAt"])
                note = record["noteTweet"]["core"]
                self._notes_by_prefix[_extract_prefix(note["text"])].append((created_at, note))
            except RECORD_ERRORS:
                notes_file.reject_record("the long post has no timestamp or no text", record)

    def expand_post(self, post: Record) -> Record:
        """Return the row `post` with the text, links and hashtags of its note, if it has one."""
        if not self._notes_by_prefix:
            return post
        candidates = self._notes_by_prefix.get(_extract_prefix(post["text"] or ""))
        if not candidates or not post["created_at"]:
            return post
        post_time = datetime.strptime(post["created_at"], "%a %b %d %H:%M:%S %z %Y")
        note_time, note = min(candidates, key=lambda candidate: abs(candidate[0] - post_time))
        if abs(note_time - post_time) > _MAX_TIME_DIFFERENCE:
            return post
        links = [url["expandedUrl"] for url in note.get("urls", [])]
        return post | {
            "text": html.escape(note["text"], quote=False),  # the format's other text is escaped
            "links": [*(post.get("links") or []), *links],
            "hashtags": None,  # cleaning extracts them from the text
        }


def _extract_prefix(text: str) -> str:
    """Return the first word characters, except mentions and URLs, which differ in a note."""
    return re.sub(r"@\w+|https?://\S+|\W", "", html.unescape(text))[:_PREFIX_LENGTH]
