"""Reading the standard tables from every supported serialisation."""

import bz2
import gzip
import io
import json
import lzma
from compression import zstd
from datetime import datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from graphsec.errors import InputError
from graphsec.ingest.sources import read_table
from graphsec.ingest.sources.io import delimited, streams
from graphsec.utils.table_writer import EXTENSIONS, write_table

HEADER = ["network", "id", "created_at", "text", "parent"]
ROWS = [
    ["x", "906123456789012345", "2020-01-31T10:00:00Z", '今天北京下了很大的雨, "出门"; 小心', ""],
    ["x", "2", "2020-01-31T11:00:00Z", "@a 大家注意安全\n#暴雨", "906123456789012345"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def format_csv(delimiter=",", newline="\n", header=HEADER):
    def quote_cell(cell):
        return '"' + cell.replace('"', '""') + '"' if " " in cell else cell

    return "".join(delimiter.join(map(quote_cell, row)) + newline for row in [header, *ROWS])


CSV = format_csv()
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
VARIANTS = {
    "semicolons": format_csv(";"),
    "tabs": format_csv("\t"),
    "space after delimiter": format_csv(", "),
    "crlf newlines": format_csv(newline="\r\n"),
    "cr newlines": format_csv(newline="\r"),
    "trailing delimiters": format_csv(newline=",\n"),
    "title": "sep=;\nFlood report, day 2\n;;\n# Exported: today\n" + format_csv(";"),
    "empty rows": CSV.replace("\nx,2", "\n\n  \n,,,,\nx,2") + "\n\n",
    "short row": CSV.replace('",\n', '"\n'),
    "synonyms": format_csv(header=["Platform", "Tweet ID", "createdAt", "FULL_TEXT ", "parent_id"]),
    "byte-order marks": "\ufeff" + CSV.replace("\nx,2", "\n\ufeffx,2"),
    "row numbers": "," + CSV.replace("\nx,", "\n1,x,"),
    "separate date and time": CSV.replace("created_at", "Date,Time").replace("31T", "31,"),
    "gbk": CSV.encode("gbk"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 without a byte-order mark": CSV.encode("utf-16-be"),
    "gzip": gzip.compress(CSV.encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "zstd frames": zstd.compress(CSV[:9].encode()) + zstd.compress(CSV[9:].encode()),
    "json lines": JSON_LINES,
    "json array": json.dumps(RECORDS),
    "indented array": "// exported today\n" + json.dumps(RECORDS, indent=2),
    "indented documents": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "one array per line": "".join(json.dumps([record]) + "\n" for record in RECORDS),
    "wrapped": json.dumps({"count": 2, "data": RECORDS}),
    "nan": JSON_LINES.replace('""', "NaN"),
}


@pytest.fixture(scope="module")
def expected_rows(read_all):
    rows = read_all(pl.DataFrame(RECORDS)).rows
    assert rows["parent"].to_list() == [None, "906123456789012345"]
    return rows


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_serialisation_yields_the_same_rows(write_and_read, expected_rows, variant):
    result = write_and_read(VARIANTS[variant])
    assert result.rows.to_dicts() == expected_rows.to_dicts()
    assert result.rejected.is_empty()


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_written_table_round_trips(read_all, expected_rows, tmp_path, extension):
    write_table(expected_rows, tmp_path / f"out{extension}")
    assert read_all(tmp_path / f"out{extension}").rows.to_dicts() == expected_rows.to_dicts()


def test_pandas_frame_with_an_index_and_mixed_objects_is_read(read_all, expected_rows):
    frame = pd.DataFrame(RECORDS).assign(id=["906123456789012345", 2]).set_index("id")
    assert read_all(frame).rows.to_dicts() == expected_rows.to_dicts()


def test_unusual_column_names_and_types_become_custom_columns(read_all):
    unusual_columns = {"*": [1], "^a$": [object], "_line": ["a\ud83d"], "year": [pd.Period("2020")]}
    frame = pd.DataFrame({"network": "x", "id": 1, "lat": Decimal("1.5"), "lon": 2}, index=[0])
    frame = frame.join(pd.DataFrame(unusual_columns, dtype=object))
    rows = read_all(frame, table="posts").rows
    assert (rows["lat"][0], rows.row(0)[-4:]) == (1.5, (1, "<class 'object'>", "a?", 2020))


def test_workbook_yields_each_sheet_that_is_a_table(write_and_read):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "yyyy-mm-dd"}) as workbook:
        workbook.add_worksheet("Read me").write(0, 0, "Exported today")
        sheet = workbook.add_worksheet("Sheet 2")
        sheet.write(1, 1, "A title")
        sheet.write_row(3, 1, ["network", "id", "text", "created_at"])
        sheet.write_row(4, 1, ["x", 7, "kept", datetime(2020, 1, 31)])
        sheet.write_row(5, 1, ["x", 906123456789012345, "rounded by Excel"])
        sheet = workbook.add_worksheet("Users")
        sheet.write_row(0, 0, ["network", "id"])
        sheet.write_row(1, 0, ["x", "u"])
    result = write_and_read(data.getvalue(), "book.xlsx")
    assert (result.tables, result["id"]) == (["posts", "users"], ["7", "u"])
    assert result["created_at"][0].day == 31
    assert result.rejected["line"].to_list() == [6]
    assert result.count_notes("Read me") == 1


def test_malformed_row_or_quote_rejects_only_its_line(write_and_read):
    result = write_and_read(
        'network,id,text\nx,1,a 5" nail\nstray\nx,2,"never, closed\nx,3,"fine, really"\n'
        'x,4,too,many\nx,5,"Hello" she said\n'
    )
    assert result["text"] == ['a 5" nail', "fine, really", '"Hello" she said']
    assert result.rejected["line"].to_list() == [3, 4, 6]


def test_totals_row_is_rejected(write_and_read):
    result = write_and_read("id,followers\nann,2\nbob,3\nTotal,5\n", network="x")
    assert (result["id"], result.rejected["line"].to_list()) == (["ann", "bob"], [4])


def test_worksheet_above_the_cell_limit_raises(write_and_read):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write("XFD10000", "oops")
    with pytest.raises(InputError, match="cell outside the table"):
        write_and_read(data.getvalue(), "book.xlsx")


def test_chunks_end_at_record_boundaries_and_keep_line_numbers(write_and_read, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 5000)
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 20_000)
    text = "a line\n" * 30 + "end"
    result = write_and_read("network,id,text\n" + f'x,1,"{text}"\n' * 600 + "x,,no id\n")
    assert len(result.batches) > 3
    assert result["text"] == [text] * 600
    assert result.rejected["line"].to_list() == [2 + 600 * 31]


@pytest.mark.parametrize(
    ("name", "header", "table"),
    [
        ("a.csv", "user_id,screen_name", "users"),
        ("a.csv", "follower,followee", "follows"),
        ("a.csv", "tweet_id,user_id", "posts"),
        ("a.csv", "id,text,label,source", "posts"),
        ("a.csv", "user_id,timestamp,latitude,longitude,category", "checkins"),
        ("a.csv", "user,time,category", "visits"),
        ("users.csv", "id,label", "labels"),
        ("My Accounts.csv", "id", "users"),
    ],
)
def test_table_is_identified_by_columns_then_by_file_name(write_and_read, name, header, table):
    assert write_and_read(header + "\n", name, network="x").batches[0].table == table


def test_messages_name_the_required_option(write_and_read):
    with pytest.raises(InputError, match="`table`"):
        write_and_read("network,id\nx,1\n")
    with pytest.raises(InputError, match="`network`"):
        write_and_read("id,text\n1,a\n")
    with pytest.raises(InputError, match="map one to id with `columns`"):
        write_and_read("key,words\n1,a\n", "posts.csv")
    assert write_and_read(CSV, columns={"author": "Writter"}).count_notes("no column Writter") == 1
    result = write_and_read(
        "key,words,id\n1,a,b\n", network="X", columns={"id": "Key", "text": "words"}
    )
    assert result.rows.select("network", "id", "text", "source_id").row(0) == ("x", "1", "a", "b")


def test_read_table_raises_on_an_invalid_row(tmp_path):
    path = tmp_path / "train.csv"
    path.write_text("network,id,label,text\nx,1,a,words\n")
    assert read_table(path, "labels")["label"].to_list() == ["a"]
    path.write_text("network,id,label\nx,1,a\nx,2,\n")
    with pytest.raises(InputError, match=r"train\.csv, line 3: label is blank"):
        read_table(path, "labels")
