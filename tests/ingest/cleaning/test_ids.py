import json

import pandas as pd
import pytest

from graphsec.schema.tables import MAX_KEY_BYTES


@pytest.mark.parametrize("rounded_id", ["9.06e+17", "9,06E+17", "1E+18", "906123456789012224.0"])
def test_rounded_id_rejects_its_row_with_a_reason(write_and_read, rounded_id):
    result = write_and_read(f"network;id;text\nx;1;kept\nx;{rounded_id};lost\n")
    assert result["id"] == ["1"]
    source, line, reason, record = result.rejected.row(0)
    assert (source.endswith("data.csv"), line) == (True, 3)
    assert "spreadsheet" in reason
    assert json.loads(record)["id"] == rounded_id


def test_rounded_parent_rejects_its_row(clean_posts):
    assert clean_posts(parent=["9.06e+17", "7"])["parent"] == ["7"]


def test_valid_ids_that_resemble_floats_are_accepted(clean_posts):
    ids = ["91882393e8", "906123456789012000", "906123456789012345", "007", "null", "1.5"]
    assert clean_posts(id=ids)["id"] == ids


def test_zeroed_digits_are_detected_across_the_column(clean_posts):
    result = clean_posts(
        id=["906123456789012000", "906999456789013000", "907123456789011000", "20"]
    )
    assert result["id"] == ["20"]
    assert result.rejected["reason"].str.contains("zeroed").to_list() == [True] * 3


def test_parent_column_with_nulls_keeps_exact_ids(write_and_read):
    result = write_and_read("network,id,parent\nx,1,\nx,2,906123456789012345\n")
    assert result["parent"] == [None, "906123456789012345"]


def test_pandas_float_ids_are_accepted_only_if_exact(read_all):
    frame = pd.DataFrame({"network": "x", "id": [1, 2, 3], "parent": [None, 1, 906123456789012345]})
    result = read_all(frame)
    assert result["parent"] == [None, "1"]
    assert result.rejected["line"].to_list() == [3]


def test_json_number_ids_are_accepted_only_if_exact(write_and_read):
    ids = ["18446744073709551615", "9.06e17", "12.0"]
    result = write_and_read(
        "".join(f'{{"network":"x","id":{id},"text":"a"}}\n' for id in ids), "p.jsonl"
    )
    assert result["id"] == ["18446744073709551615", "12"]


def test_spreadsheet_formatting_is_stripped_from_ids(clean_posts):
    assert clean_posts(id=[" 1 ", "\ufeff2", '="3"', "'4", "5.0", "６"])["id"] == list("123456")


def test_thousands_separators_are_stripped_only_if_consistent(clean_posts):
    assert clean_posts(id=["12", "1,300", "2,000,001"])["id"] == ["12", "1300", "2000001"]
    assert clean_posts(id=["1200", "1.300"])["id"] == ["1200", "1.300"]


def test_missing_value_markers_become_null_parents(clean_posts):
    result = clean_posts(parent=["NA", "NULL", "p0"])
    assert result["parent"] == [None, None, "p0"]
    assert result.count_notes("missing-value markers") == 2


def test_empty_and_oversized_ids_are_rejected(clean_posts):
    result = clean_posts(id=["", None, "#REF!", "x" * (MAX_KEY_BYTES + 1), "ok"])
    assert result["id"] == ["ok"]
    assert result.rejected.height == 4
