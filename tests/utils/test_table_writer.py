from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

from graphsec import InputError
from graphsec.utils.table_writer import write_table

FORMULAS = ["=1+1", "+cmd|' /C calc'!A0", "@SUM(A1)", "-2+3", "{=A1}"]


def test_formulas_are_escaped_and_ids_are_unchanged(tmp_path):
    rows = pl.DataFrame({"text": FORMULAS, "id": ["-100123:4", "-aB_c", "007", "@name", "1" * 19]})
    write_table(rows, tmp_path / "out.csv")
    written = pl.read_csv(tmp_path / "out.csv", infer_schema=False)
    assert written["text"].to_list() == [*(f"'\u2060{text}" for text in FORMULAS[:4]), "{=A1}"]
    assert written["id"].equals(rows["id"])
    write_table(rows, tmp_path / "out.xlsx")
    assert pl.read_excel(tmp_path / "out.xlsx").equals(rows)


def test_lists_timestamps_and_mixed_columns_are_flattened(tmp_path):
    timestamp = datetime(2020, 1, 2, tzinfo=UTC)
    write_table(
        pd.DataFrame({"l": [["a"], None], "t": timestamp, "m": [1, "x"]}), tmp_path / "out.tsv"
    )
    assert (tmp_path / "out.tsv").read_text().splitlines()[1:] == [
        '"[""a""]"\t2020-01-02T00:00:00Z\t1',
        "\t2020-01-02T00:00:00Z\tx",
    ]


def test_failed_write_preserves_the_existing_file(tmp_path):
    def iter_failing_frames():
        yield pl.DataFrame({"a": [1]})
        raise InputError("broken")

    (file := tmp_path / "out.csv").write_text("old")
    with pytest.raises(InputError):
        write_table(iter_failing_frames(), file)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with pytest.raises(InputError, match=r"\.parquet"):
        write_table(pl.DataFrame(), tmp_path / "out.doc")


def test_streamed_frames_are_concatenated_without_leaving_temporary_files(tmp_path):
    path = tmp_path / "out[1].CSV"
    write_table(iter([pl.DataFrame({"a": [1]}), pd.DataFrame({"a": [2]})]), path)
    assert path.read_text().split() == ["a", "1", "2"]
    assert list(tmp_path.iterdir()) == [path]
