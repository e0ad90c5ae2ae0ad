"""Parse delimited text into frames of strings, with the line number of each row.

Polars parses well-formed chunks. From the first malformed chunk onwards the `csv` module is used,
because it can reject one row and continue.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import batched, chain, islice

import polars as pl

from graphsec.ingest.sources.io import headers, limits
from graphsec.ingest.sources.io.errors import RejectCallback, create_line_error
from graphsec.ingest.sources.io.streams import Block

DELIMITERS = ",;\t|"
CHUNK_BYTES = 32 * limits.MIB
CHUNK_ROWS = 100_000


@dataclass(frozen=True)
class Layout:
    """The header and dialect of a delimited file."""

    column_names: list[str]
    delimiter: str
    has_space_after_delimiter: bool
    first_data_line: int


def detect_layout(head_text: str, mapped_names: Collection[str]) -> Layout:
    """Return the layout whose delimiter splits the header into the most recognised names."""
    csv.field_size_limit(limits.MAX_RECORD_BYTES)
    candidates = []
    for delimiter in DELIMITERS:
        lines = (line.replace("\r", "") for line in io.StringIO(head_text, newline="\n"))
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows, line_offsets = [], [0]  # row i spans lines[line_offsets[i] : line_offsets[i + 1]]
        for row in islice(reader, headers.SEARCH_ROWS):
            rows.append(row)
            line_offsets.append(reader.line_num)
        header_index = headers.find_header_index(rows or [[]], mapped_names)
        header = rows[header_index] if rows else []
        header_offset = line_offsets[header_index]
        header_line = head_text.split("\n", header_offset + 1)[header_offset]
        layout = Layout(
            headers.make_column_names(header),
            delimiter,
            has_space_after_delimiter=f"{delimiter} " in header_line,
            first_data_line=line_offsets[: header_index + 2][-1] + 1,
        )
        width = headers.count_non_empty_cells(header)
        score = (width > 1, headers.count_recognised_names(header, mapped_names), width)
        candidates.append((score, layout))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def iter_frames(
    source: object, blocks: Iterable[Block], layout: Layout, reject_record: RejectCallback
) -> Iterator[pl.DataFrame]:
    """Yield the data rows in chunks. `source` is the file's name in error messages."""
    chunks = _merge_blocks(_skip_to_line(blocks, layout.first_data_line))
    for first_line, chunk in chunks:
        frame = _parse_with_polars(chunk, first_line, layout)
        if frame is None:
            remaining_chunks = chain([(first_line, chunk)], chunks)
            rows = _parse_with_csv(source, remaining_chunks, layout, reject_record)
            yield from _build_frames(_pad_rows(rows, layout, reject_record), layout)
            return
        yield frame


def iter_headerless_frames(
    blocks: Iterable[Block], column_names: list[str]
) -> Iterator[pl.DataFrame]:
    """Yield unquoted fields separated by whitespace, commas or semicolons, as in SNAP files.

    Lines that start with `#` or `%` are comments.
    """
    text = pl.col("text")
    columns = [
        text.list.get(index, null_on_oob=True).alias(name)
        for index, name in enumerate(column_names)
    ]
    for first_line, chunk in _merge_blocks(blocks):
        yield (
            pl.DataFrame({"text": [chunk.decode(errors="replace")]})
            .select(text.str.split("\n").explode())
            .with_columns(_line=pl.int_range(first_line, first_line + pl.len()))
            .filter(text.str.contains(r"^\s*[^\s#%]"))
            .select(text.str.extract_all(r"[^\s,;]+"), "_line")
            .select(*columns, "_line")
        )


def _skip_to_line(blocks: Iterable[Block], line_number: int) -> Iterator[Block]:
    for first_line, block in blocks:
        skip_count = line_number - first_line
        if skip_count <= 0:
            yield first_line, block
        elif len(parts := block.split(b"\n", skip_count)) > skip_count:
            yield line_number, parts[-1]


def _merge_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield chunks of about `CHUNK_BYTES` that end outside quotes, if the quotes are balanced."""
    buffer: list[bytes] = []
    chunk_line = byte_count = quote_count = 0
    for first_line, block in blocks:
        if byte_count >= CHUNK_BYTES:
            end = 0
            while quote_count % 2 and (next_end := block.find(b"\n", end) + 1):
                quote_count += block.count(b'"', end, next_end)
                end = next_end
            yield chunk_line, b"".join([*buffer, block[:end]])
            first_line, block = first_line + block.count(b"\n", 0, end), block[end:]
            buffer, byte_count, quote_count = [], 0, 0
        if not buffer:
            chunk_line = first_line
        buffer.append(block)
        byte_count += len(block)
        quote_count += block.count(b'"')
    if byte_count:
        yield chunk_line, b"".join(buffer)


def _parse_with_polars(chunk: bytes, first_line: int, layout: Layout) -> pl.DataFrame | None:
    """Return the rows of `chunk`, or None if Polars cannot parse it."""
    if layout.has_space_after_delimiter:
        return None
    try:
        frame = pl.read_csv(
            chunk,
            separator=layout.delimiter,
            has_header=False,
            schema=dict.fromkeys(layout.column_names, pl.String),
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        return None
    line_numbers = pl.int_range(first_line, first_line + pl.len())
    if frame.height != chunk.count(b"\n") + (not chunk.endswith(b"\n")):
        cell_newlines = pl.all().str.count_matches("\n", literal=True)
        row_newlines = pl.sum_horizontal(cell_newlines).cast(pl.Int64)
        line_numbers += row_newlines.cum_sum() - row_newlines
    return frame.with_columns(_line=line_numbers)


def _parse_with_csv(
    source: object, blocks: Iterable[Block], layout: Layout, reject_record: RejectCallback
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with its line number.

    After a quoting error, the row's first line is split at every delimiter, or rejected, and
    parsing resumes at the next line.
    """
    numbered_lines = (
        numbered_line
        for first_line, block in blocks
        for numbered_line in enumerate(
            io.StringIO(block.decode(errors="replace"), newline="\n"), first_line
        )
    )
    retry_queue: deque[tuple[int, str]] = deque()
    row_lines: list[tuple[int, str]] = []
    retry_count = 0

    def iter_lines() -> Iterator[str]:
        while item := (retry_queue.popleft() if retry_queue else next(numbered_lines, None)):
            row_lines.append(item)
            yield item[1]

    while True:
        try:
            for row in csv.reader(
                iter_lines(),
                delimiter=layout.delimiter,
                skipinitialspace=layout.has_space_after_delimiter,
                strict=True,
            ):
                yield row_lines[0][0], row
                row_lines.clear()
            return
        except csv.Error:
            (line_number, line), *later_lines = row_lines
        row_lines.clear()
        retry_queue.extendleft(reversed(later_lines))
        retry_count += len(later_lines)
        if retry_count > 10 * line_number + 2_000_000:  # prevents quadratic running time
            cause = "too many quotes are not closed; export the file again"
            raise create_line_error(source, line_number, cause)
        cells = [_unquote_cell(cell) for cell in line.rstrip("\r\n").split(layout.delimiter)]
        if len(cells) == len(layout.column_names):
            yield line_number, cells
        else:
            reject_record(line_number, "a quote is not closed", line.encode())


def _unquote_cell(cell: str) -> str:
    match = re.fullmatch(r'\s*"(.*)"\s*', cell)
    return match[1].replace('""', '"') if match else cell


def _pad_rows(
    rows: Iterable[tuple[int, list[str]]], layout: Layout, reject_record: RejectCallback
) -> Iterator[list[object]]:
    """Pad each row to the header's width, and append its line number. Reject wider rows."""
    width = len(layout.column_names)
    for line_number, row in rows:
        if len(row) > width and headers.count_non_empty_cells(row[width:]):
            reason = f"the row has more fields than the header's {width}"
            reject_record(line_number, reason, layout.delimiter.join(row).encode())
        else:
            yield [*row[:width], *[None] * (width - len(row)), line_number]


def _build_frames(rows: Iterator[list[object]], layout: Layout) -> Iterator[pl.DataFrame]:
    schema = pl.Schema(dict.fromkeys(layout.column_names, pl.String()) | {"_line": pl.Int64()})
    for chunk in batched(rows, CHUNK_ROWS, strict=False):
        yield pl.DataFrame(list(zip(*chunk, strict=True)), schema, orient="col")
