import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsec.errors import InputError
from graphsec.ingest.cleaning.column_mapping import match_columns, normalise_header
from graphsec.schema.tables import TABLES


def test_counts_are_parsed_from_localised_formats(clean_posts):
    expected = {"12": 12, "12.0": 12, "1,234": 1234, "1.234": 1234, "1\u00a0234": 1234, "１２": 12}
    expected |= {"1.2万": 12000, "3.5K": 3500, "100万+": 10**6, "1.2e3": 1200, "n/a": None}
    expected |= {"-1": None, "1.5": None, "about 5": None, "#DIV/0!": None, "1e30": None}
    result = clean_posts(reposts=list(expected))
    assert result["reposts"] == list(expected.values())
    assert result.count_notes("not counts") == 5


def test_coordinates_are_parsed_from_localised_formats(clean_posts):
    latitudes = ["-12.5", "-12,5", "−12.5", "(12.5)", "12.5-", "12.5° S"]
    assert clean_posts(lat=latitudes, lon="3")["lat"] == [-12.5] * 6


def test_incomplete_or_out_of_range_position_becomes_null(clean_posts):
    result = clean_posts(lat=[91.0, 1.0, float("nan"), 1.0], lon=[1.0, None, 1.0, 2.0])
    assert result.rows.select("lat", "lon").rows() == [(None, None)] * 3 + [(1, 2)]
    assert result.count_notes("positions") == 3


def test_x_post_gets_a_permalink_only_for_a_snowflake_id(clean_posts):
    ids = ["348246404780666880", "12", "348246404780666881"]
    result = clean_posts(id=ids, network="Twitter", url=[None, None, "https://explicit.example"])
    assert result["url"] == [f"https://x.com/i/status/{ids[0]}", None, "https://explicit.example"]


def test_kind_and_basis_are_derived_from_parent(clean_posts):
    result = clean_posts(
        parent=[None, "a", "a", None, "a"],
        kind=[None, None, "Replied_to", None, "nonsense"],
        basis=["text", None, "TEXT", None, None],
        missing=["false", None, None, "yes", None],
    )
    assert result.rows.select("kind", "basis", "missing").rows() == [
        ("original", None, None),
        ("repost", "recorded", None),
        ("reply", "text", None),
        (None, None, True),
        ("repost", "recorded", None),
    ]


def test_per_kind_parent_columns_set_parent_and_kind(clean_posts):
    result = clean_posts(
        in_reply_to_status_id=["a", None, None],
        retweeted_status_id=[None, "b", None],
        quoted_status_id=["q", "q", "q"],
    )
    assert result.rows.select("parent", "kind", "quotes").rows() == [
        ("a", "reply", "q"),
        ("b", "repost", None),
        ("q", "quote", None),
    ]


def test_text_is_preserved_except_for_nuls_and_nfc(clean_posts):
    texts = ["NA", " a &amp; b\n", "=1+1", "007"]
    assert clean_posts(text=[*texts, "  ", "e\u0301\0"])["text"] == [*texts, None, "é"]


def test_network_names_are_normalised(clean_posts):
    result = clean_posts(network=[" Twitter.", "ｔｗｉｔｔｅｒ", "a:b"])
    assert result["network"] == ["twitter", "twitter", "a_b"]


def test_list_cells_are_parsed_from_literals_and_delimited_text(read_all):
    cells = ['["a b", "c"]', "['a b', 'c']", "a b|c", "a b; c; c", "[]"]
    frame = pl.DataFrame({"network": "x", "id": list("12345"), "tags": cells})
    assert read_all(frame, table="users")["tags"] == [["a b", "c"]] * 4 + [None]


def test_media_titles_remain_parallel_to_media(clean_posts):
    result = clean_posts(media=[["a.jpg", "b.jpg", "a.jpg"]], media_titles=[["", None, "third"]])
    assert result.rows.select("media", "media_titles").row(0) == (
        ["a.jpg", "b.jpg", "a.jpg"],
        ["", "", "third"],
    )


@pytest.mark.parametrize("header", ["Tweet ID", "tweet.id", " TWEET__ID ", "ｔｗｅｅｔ－ｉｄ"])
def test_normalise_header_ignores_case_width_and_punctuation(header):
    assert normalise_header(header) == "tweetid"
    assert normalise_header(header, separator="_") == "tweet_id"


def test_column_override_matches_a_header_by_case_folding():
    assert match_columns("users", ["Straße"], {"location": "STRASSE"}) == {"location": "Straße"}


def test_custom_columns_get_safe_names_and_inferred_types(write_and_read):
    rows = write_and_read(
        "network;id;handle;Like Count;ratio;private;code;venue_id;depth;topic_x;`odd`) é;maybe\n"
        "x;1;a;3;0,5;TRUE;007;12;1;a;b;1,234\n"
        "x;2;b;NA;1.234,5;false;12;13;2;a;b;5\n"
    ).rows
    assert rows.drop(TABLES["users"].columns.keys()).to_dict(as_series=False) == {
        "like_count": [3, None],
        "ratio": [0.5, 1234.5],
        "private": [True, False],
        "code": ["007", "12"],
        "venue_id": ["12", "13"],
        "source_depth": [1, 2],
        "source_topic_x": ["a", "a"],
        "odd_é": ["b", "b"],
        "maybe": [1.234, 5],
    }


def test_decimal_separator_is_inferred_from_other_columns(clean_posts):
    assert clean_posts(likes=["2.500", "3"], lat="1,5")["likes"] == [2500, 3]
    assert clean_posts(likes=["2,500", "3"], lat="1.5")["likes"] == [2500, 3]
    ambiguous = clean_posts(likes=["2,500", "3"], ratio=["2.500", "3"])
    assert (ambiguous["likes"], ambiguous["ratio"]) == (["2,500", "3"], [2.5, 3])
    assert ambiguous.count_notes("is ambiguous") == 4


def test_link_status_defaults_to_seed(write_and_read):
    result = write_and_read(
        "network_a,id_a,network_b,id_b,status\na,1,b,1,\na,2,b,2,Rejected\na,3,b,3,maybe\na,4,a,4,\n"
    )
    assert result["status"] == ["seed", "rejected"]
    assert result.rejected["line"].to_list() == [4, 5]


@pytest.mark.parametrize(
    ("name", "labels", "task"),
    [
        ("train.csv", ["witness", "other"], "witness"),
        ("train.csv", ["true", "false", "non-rumor"], "rumour"),
        ("anomaly-labels.csv", ["0", "1"], "anomaly"),
        ("train.csv", ["spam", "sport", "news"], None),
    ],
)
def test_label_task_is_inferred_from_file_name_or_classes(write_and_read, name, labels, task):
    result = write_and_read(
        "network,id,label\n" + "".join(f"x,{label},{label}\n" for label in labels), name
    )
    assert result.rows.select("task", "source").unique().rows() == [(task, "person")]


def test_label_variants_become_the_most_frequent_one(write_and_read):
    result = write_and_read("network,id,label\nx,1,Sport\nx,2,sport.\nx,3,Sport\n")
    assert result["label"] == ["Sport"] * 3


CELLS = st.none() | st.text(max_size=6) | st.text("0123456789-/.,:T e+#[]'１٣", max_size=20)


@pytest.mark.parametrize("table", TABLES)
@settings(max_examples=3)
@given(cells=st.lists(CELLS, min_size=15, max_size=30))
def test_every_row_is_either_accepted_or_rejected(read_all, table, cells):
    columns = TABLES[table].columns
    frame = pl.DataFrame(dict.fromkeys([*columns, "extra"], pl.Series(cells, dtype=pl.String)))
    result = read_all(frame.with_columns(non_null=pl.lit("x")), table=table, dates="day-first")
    assert result.rows.height + result.rejected.height == len(cells)
    assert result.rows.select(*columns).schema == columns
    assert not result.rows.select(*TABLES[table].required).null_count().sum_horizontal()[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"timezone": "Mars/Olympus"}, "Unknown time zone"),
        ({"encoding": "rot13"}, "Unknown encoding"),
        ({"dates": "sideways"}, "day-first, month-first"),
        ({"format": "fax"}, "`format` must be one of table"),
        ({"columns": {"tweet": "id"}}, "standard name first"),
    ],
)
def test_invalid_read_options_raise_input_error(clean_posts, options, message):
    with pytest.raises(InputError, match=message):
        clean_posts(options, text=["a"])
