"""Parse JSON records from JSON Lines, an array, or concatenated documents."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import Any

import msgspec

from graphsec.ingest.sources.io.archives import FileEntry
from graphsec.ingest.sources.io.errors import RejectCallback, create_line_error
from graphsec.ingest.sources.io.streams import Block, join_chunks

# What may precede the JSON: comments, a Markdown fence, or the assignment in an X archive.
_PREAMBLE = r"(?:\s|//.*\n|```.*\n)*+(?:window\.[\w.]+\s*=\s*)?"
_VALUE_SEPARATOR = re.compile(r"(?:[\s,;]|```)*")
_DECODE_ERRORS = (ValueError, msgspec.DecodeError, RecursionError)


def is_json(head_text: str) -> bool:
    """Return whether `head_text` starts JSON, or JSON Lines with a truncated first line."""
    return bool(re.match(_PREAMBLE + r'(\{\s*["}]|\[\s*[\[\]{])|.*\}\s*\n\{"', head_text))


def iter_records(
    entry: FileEntry, blocks: Iterator[Block], schema: Any, reject_record: RejectCallback
) -> Iterator[tuple[int, Any]]:
    """Yield each record with its line number or, in a document, its 1-based position."""
    head_blocks = list(islice(blocks, 2))  # the first block may contain only one line
    blocks = chain(head_blocks, blocks)
    if _is_document(b"".join(block for _, block in head_blocks)):
        documents = _decode_documents(entry, blocks, msgspec.Raw)
        for position, element in enumerate(chain.from_iterable(map(_split_array, documents)), 1):
            yield from _decode_record(element, position, schema, reject_record)
        return
    decode = _get_decoder(schema).decode
    for first_line, block in blocks:
        for line_number, line in enumerate(block.split(b"\n"), first_line):
            try:
                record = decode(line) if line[:1] == b"{" else None
            except _DECODE_ERRORS:
                record = None
            if record is None:
                yield from _decode_irregular_line(line, line_number, schema, reject_record)
            else:
                yield line_number, record


def read_document(entry: FileEntry, blocks: Iterator[Block]) -> Any:
    """Return the file's only JSON document, or raise `InputError`."""
    documents = _decode_documents(entry, blocks, Any)
    if len(documents) != 1:
        raise create_line_error(entry, 1, f"expected 1 JSON document, got {len(documents)}")
    return documents[0]


def _is_document(head: bytes) -> bool:
    """Return False if `head` starts JSON Lines, even with an invalid first line."""
    match = re.match(_PREAMBLE.encode() + rb"(.*)\s*(.?)", head)
    assert match is not None  # every part of the pattern is optional
    first_line, next_byte = match[1].rstrip(), match[2]
    if b"window." in head[: match.start(1)]:
        return True
    if first_line.startswith(b"["):
        return not (first_line.endswith(b"]") and next_byte == b"[")
    return first_line.startswith(b"{") and next_byte != b"{" and not first_line.endswith(b"}")


def _decode_documents(entry: FileEntry, blocks: Iterator[Block], schema: Any) -> list[Any]:
    data = join_chunks(entry, (block for _, block in blocks))
    preamble = re.match(_PREAMBLE.encode(), data)
    start = preamble.end() if preamble else 0
    try:
        return _decode_values(memoryview(data)[start:], schema)
    except _DECODE_ERRORS as error:
        line_number = data.count(b"\n", 0, start) + getattr(error, "lineno", 1)
        raise create_line_error(entry, line_number, _describe_error(error)) from error


def _decode_irregular_line(
    line: bytes, line_number: int, schema: Any, reject_record: RejectCallback
) -> Iterator[tuple[int, Any]]:
    """Yield the records of a line that is not exactly one strictly valid JSON object."""
    if not line.strip() or line.startswith((b"//", b"```")):
        return
    try:
        values = _decode_values(line, msgspec.Raw)
        elements = [element for value in values for element in _split_array(value)]
    except _DECODE_ERRORS as error:
        reject_record(line_number, _describe_error(error), line)
        return
    for element in elements:
        yield from _decode_record(element, line_number, schema, reject_record)


def _split_array(value: Any) -> list[Any]:
    """Return the undecoded elements of a raw JSON array, or `[value]` for another raw value."""
    is_array = memoryview(value)[:1] == b"["
    return _get_decoder(list[msgspec.Raw]).decode(value) if is_array else [value]


def _decode_record(
    data: Any, line_number: int, schema: Any, reject_record: RejectCallback
) -> Iterator[tuple[int, Any]]:
    try:
        record = _decode_values(data, schema)[0]
    except _DECODE_ERRORS as error:
        reject_record(line_number, _describe_error(error), bytes(data))
        return
    if isinstance(record, dict | msgspec.Struct):
        yield line_number, record
    else:
        reject_record(line_number, "the record is not a JSON object", bytes(data))


def _decode_values(data: Any, schema: Any) -> list[Any]:
    decode = _get_decoder(schema).decode
    try:
        return [decode(data)]
    except _DECODE_ERRORS:
        return [decode(value) for value in _repair_json(bytes(data))]


def _repair_json(data: bytes) -> list[bytes]:
    """Return each value in `data` as strict JSON.

    `data` may contain NaN, unescaped control characters, lone surrogates and concatenated values.
    """
    text = data.decode(errors="replace")
    lenient_decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    values, position = [], len(text) - len(text.lstrip())
    while position < len(text):
        value, end = lenient_decoder.raw_decode(text, position)
        strict_json = json.dumps(value, ensure_ascii=False)
        values.append(re.sub("[\ud800-\udfff]", "\ufffd", strict_json).encode())
        position = separator.end() if (separator := _VALUE_SEPARATOR.match(text, end)) else end
    return values


def _describe_error(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    if isinstance(error, msgspec.ValidationError):
        return f"the record does not match the format ({error})"
    return f"the JSON is invalid ({getattr(error, 'msg', error)})"


@cache
def _get_decoder(schema: Any) -> msgspec.json.Decoder:
    return msgspec.json.Decoder(schema, float_hook=_parse_float)


def _parse_float(text: str) -> float | str:
    """Return a float or, from 2**53, scientific notation, which cleaning rejects as an id."""
    value = float(text)
    return value if abs(value) < 2**53 else f"{value:.15e}"
