"""Stream a file as blocks of complete UTF-8 lines, within the size limits."""

import codecs
import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain

from graphsec.errors import InputError
from graphsec.ingest.sources.io import limits
from graphsec.ingest.sources.io.archives import FileEntry
from graphsec.ingest.sources.io.compression import decompress_stream
from graphsec.ingest.sources.io.encodings import transcode_to_utf8
from graphsec.ingest.sources.io.errors import (
    CORRUPTION_ERRORS,
    UnreadableFileError,
    create_line_error,
)

type Block = tuple[int, bytes]  # the number of the first line, and complete lines

HEAD_BYTES = 2**16  # small, because most files are opened only for format detection
CHUNK_BYTES = 2**20


def iter_blocks(
    entry: FileEntry,
    encoding: str | None,
    add_note: Callable[[str], None],
    max_first_line_bytes: int,
) -> Iterator[Block]:
    """Yield the file's lines in blocks, without byte-order marks. Invalid UTF-8 may remain."""
    line_number, partial_line, partial_size = 1, list[bytes](), 0
    try:
        for chunk in _normalise_newlines(transcode_to_utf8(iter_chunks(entry), encoding, add_note)):
            end = chunk.rfind(b"\n") + 1
            if end:
                block = b"".join([*partial_line, chunk[:end]])
                partial_line, partial_size = [], 0
                yield line_number, _remove_byte_order_marks(block)
                line_number += chunk.count(b"\n")
            partial_line.append(chunk[end:])
            partial_size += len(chunk) - end
            max_size = max_first_line_bytes if line_number == 1 else limits.MAX_RECORD_BYTES
            if partial_size > max_size:
                limit = f"{max_size // limits.MIB} MiB"
                raise UnreadableFileError(f"the line is longer than the limit of {limit}")
    except UnreadableFileError as error:
        raise create_line_error(entry, line_number, error) from error
    if partial_size:
        block = b"".join(partial_line)
        partial_line.clear()  # frees the copy of a single-line document
        yield line_number, _remove_byte_order_marks(block)


def iter_chunks(entry: FileEntry) -> Generator[bytes]:
    """Yield the file's decompressed bytes: `HEAD_BYTES` first, then `CHUNK_BYTES` at a time."""
    compressed_size, uncompressed_size = entry.file_system.get_size(entry.path) or 0, 0
    try:
        with entry.file_system.open_file(entry.path) as raw_stream:
            stream = decompress_stream(raw_stream)
            while chunk := stream.read(CHUNK_BYTES if uncompressed_size else HEAD_BYTES):
                uncompressed_size += len(chunk)
                if limits.exceeds_compression_ratio(compressed_size, uncompressed_size):
                    raise UnreadableFileError(limits.COMPRESSION_RATIO_MESSAGE)
                yield chunk
    except PermissionError as error:
        raise UnreadableFileError("permission to read the file is denied") from error
    except CORRUPTION_ERRORS as error:
        raise UnreadableFileError(f"the file is corrupt or truncated ({error})") from error


def join_chunks(entry: FileEntry, chunks: Iterable[bytes]) -> bytes:
    """Concatenate `chunks`, up to `MAX_DOCUMENT_BYTES`, for a parser that cannot stream."""
    buffer = io.BytesIO()
    try:
        for chunk in chunks:
            buffer.write(chunk)
            if buffer.tell() > limits.MAX_DOCUMENT_BYTES:
                limit = f"{limits.MAX_DOCUMENT_BYTES // limits.MIB} MiB"
                raise UnreadableFileError(f"it exceeds the limit of {limit}; save it as JSON Lines")
    except UnreadableFileError as error:
        raise InputError(f"{entry}: {error}.") from error
    return buffer.getvalue()


def read_head(entry: FileEntry) -> bytes:
    """Return the first `HEAD_BYTES` decompressed bytes."""
    try:
        with closing(iter_chunks(entry)) as chunks:
            return next(chunks, b"")
    except UnreadableFileError as error:
        raise create_line_error(entry, 1, error) from error


def decode_head(entry: FileEntry, head: bytes, encoding: str | None) -> str:
    """Return the result of `read_head` as text. Its last line may be incomplete."""
    try:
        data = b"".join(_normalise_newlines(transcode_to_utf8([head], encoding, is_complete=False)))
    except UnreadableFileError as error:
        raise create_line_error(entry, 1, error) from error
    return _remove_byte_order_marks(data[:HEAD_BYTES]).decode(errors="replace")


def _normalise_newlines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Replace CR by LF if the first line ends with a lone CR, as on classic Mac OS."""
    first_chunk = next(chunks, b"")
    has_cr_newlines = re.match(rb"[^\r\n]*\r+[^\r\n]", first_chunk)
    for chunk in chain([first_chunk], chunks):
        yield chunk.replace(b"\r", b"\n") if has_cr_newlines else chunk


def _remove_byte_order_marks(block: bytes) -> bytes:
    """Remove the mark from the start of every line, because concatenated files have several."""
    block = block.removeprefix(codecs.BOM_UTF8)
    # Searching for a single byte of the mark is much faster than `replace`.
    return block.replace(b"\n" + codecs.BOM_UTF8, b"\n") if b"\xbb" in block else block
