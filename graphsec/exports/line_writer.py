"""A streaming writer for text files whose lines are the rows of lazy frames."""

from pathlib import Path

import polars as pl


def write_lines(path: Path, *parts: str | pl.LazyFrame) -> None:
    """Write each string in `parts` as a line, and each single-column frame as one line per row."""
    with path.open("wb") as file:
        for part in parts:
            if isinstance(part, str):
                file.write(f"{part}\n".encode())
            else:
                for batch in part.collect_batches():
                    batch.write_csv(file, include_header=False, quote_style="never")
