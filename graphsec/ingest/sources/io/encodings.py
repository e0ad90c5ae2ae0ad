"""Transcode a byte stream to UTF-8. chardet detects the encoding, unless the caller sets it."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain

import chardet

from graphsec.ingest.sources.io.errors import UnreadableFileError

# With all its candidates, chardet misidentifies more of the files that have few non-ASCII words.
_CANDIDATE_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("gb18030", "cp1251", "cp1252"),
)
_SAMPLE_BYTES = 8192
_CONTEXT_BYTES = 64


def transcode_to_utf8(
    chunks: Iterable[bytes],
    encoding: str | None,
    add_note: Callable[[str], None] | None = None,
    *,
    is_complete: bool = True,
) -> Iterator[bytes]:
    """Yield `chunks` as UTF-8. UTF-8 input is not validated, because the parsers validate it.

    Args:
        chunks: Consecutive parts of the stream.
        encoding: The stream's encoding, or None to detect it from the first non-ASCII text.
        add_note: Receives a note that names the detected encoding.
        is_complete: False if `chunks` is a prefix of the stream, and may end within a character.
    """
    chunks = iter(chunks)
    if encoding is None:
        for chunk in chunks:
            if not chunk.isascii() or 0 in chunk[:2]:  # UTF-16 can consist of ASCII bytes
                break
            yield chunk
        else:
            return
        data = chunk + next(chunks, b"")
        encoding = _detect_encoding(_extract_sample(data))
        if add_note:
            add_note(f"files read as {encoding}; if their text is wrong, set `encoding`")
        chunks = chain([data], chunks)
    if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        yield from chunks
        return
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for chunk in chunks:
            yield decoder.decode(chunk).encode()
        yield decoder.decode(b"", final=is_complete).encode()
    except UnicodeError as error:
        cause = f"the text from this line onwards is not valid {encoding}; set `encoding`"
        raise UnreadableFileError(cause) from error


def _extract_sample(data: bytes) -> bytes:
    """Return `_SAMPLE_BYTES` of `data`, from just before its first non-ASCII or NUL byte."""
    match = re.search(rb"[^\x01-\x7f]", data)
    start = max(match.start() - _CONTEXT_BYTES, 0) if match else 0
    return data[start : start + _SAMPLE_BYTES]


@lru_cache(maxsize=1)  # a file is opened several times while its format is detected
def _detect_encoding(sample: bytes) -> str:
    result = chardet.detect(sample, include_encodings=_CANDIDATE_ENCODINGS, compat_names=False)
    if result["encoding"] is None:
        raise UnreadableFileError("no text encoding was detected; if it is text, set `encoding`")
    return result["encoding"]
