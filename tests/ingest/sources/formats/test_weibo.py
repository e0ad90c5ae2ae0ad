from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsec.ingest.sources.formats.weibo import decode_base62, encode_base62

ROOT_ID, SECOND_ID, THIRD_ID = (
    str(4600000000000000 + offset) for offset in (1234561, 2345672, 3456783)
)
TIMELINE_HEADER = [
    "id",
    "正文",
    "日期",
    "是否原创",
    "源用户id",
    "源用户昵称",
    "源微博id",
    "源微博正文",
]
SEARCH_HEADER = ["id", "user_id", "用户昵称", "微博正文", "发布时间", "retweet_id"]


def test_base62_encodes_groups_of_seven_digits():
    assert encode_base62("35" + "0000062" + "0000061") == "z" + "0010" + "000Z"


@given(st.integers(1, 10**18))
def test_base62_encoding_round_trips(number):
    assert decode_base62(encode_base62(str(number))) == str(number)


def test_post_id_is_equal_in_decimal_and_base62_sources(parse_file):
    base62_id = encode_base62(ROOT_ID)
    files = {
        "11.csv": [TIMELINE_HEADER[:2], [ROOT_ID + "\t", "你好"]],
        "12.csv": [["id", "bid", "正文"], ["4.6E+15", base62_id, "你好"]],
        "13.csv": [["微博id", "微博正文", "原始图片url"], [base62_id, "你好", "无"]],
        "14.json": {"user": {"id": "14"}, "weibo": [{"id": int(ROOT_ID), "text": "你好"}]},
        "15.json": {"user": {"id": "15"}, "weibo": [{"id": base62_id, "content": "你好"}]},
    }
    for name, content in files.items():
        post = parse_file(name, content).posts[base62_id]
        assert (post["aliases"], post["text"], post["author"]) == ([ROOT_ID], "你好", name[:2])
        assert "media" not in post


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_timeline_with_short_rows_is_read_in_each_encoding(write_file, read_tables, encoding):
    text = "今天下午河水已经漫过了大桥，请大家绕行，注意安全 #暴雨 预警#"
    rows = [
        TIMELINE_HEADER,
        ["2021-03-04 20:00:00"],
        [SECOND_ID, text, "2021-03-04 08:00", "True"],
        [THIRD_ID, "转发微博", "今天06:09", "False", "22", "乙", ROOT_ID, "原文"],
    ]
    tables = read_tables(write_file("甲/11.csv", rows, encoding))
    first, repost = tables.posts[encode_base62(SECOND_ID)], tables.posts[encode_base62(THIRD_ID)]
    assert (first["text"], first["hashtags"], first["author"]) == (text, ["暴雨 预警"], "11")
    assert first["created_at"] == datetime(2021, 3, 4, 0, tzinfo=UTC)
    assert repost["created_at"] == datetime(2021, 3, 3, 22, 9, tzinfo=UTC)
    assert tables.edges == {(repost["id"], "repost", encode_base62(ROOT_ID))}
    assert tables.users["22"]["handle"] == "乙"
    assert not tables.rejection_reasons


def test_byte_order_mark_after_the_first_line_is_removed(parse_file):
    tables = parse_file("11.csv", f"\ufeffid,正文\n{ROOT_ID},一\n\ufeff{SECOND_ID},二\n")
    assert tables.posts.keys() == {encode_base62(ROOT_ID), encode_base62(SECOND_ID)}


def test_relative_timestamps_without_a_crawl_time_are_null_and_counted(parse_file):
    timestamps = ["今天06:09", "21秒前", "03月04日 08:00", "2021-03-04 08:00"]
    rows = [
        [int(ROOT_ID) + offset, "1", "甲", "文", timestamp, ""]
        for offset, timestamp in enumerate(timestamps)
    ]
    tables = parse_file("search.csv", [SEARCH_HEADER, *rows])
    assert ["created_at" in post for post in tables.posts.values()] == [False, False, False, True]
    assert tables.count_notes("created_at") == 3


def test_ids_rounded_or_zeroed_by_a_spreadsheet_are_rejected(parse_file):
    zeroed_rows = [[str(int(ROOT_ID) + 100 * offset)[:-1] + "0", "文"] for offset in range(8)]
    tables = parse_file("11.csv", [TIMELINE_HEADER[:2], ["4.6E+15", "文"], *zeroed_rows])
    assert not tables.posts
    assert len(tables.rejection_reasons) == 9
    assert all("spreadsheet" in reason for reason in tables.rejection_reasons)


def test_repost_chain_yields_parents_and_placeholders(parse_file):
    rows = [
        [THIRD_ID, "3", "丙", "同意//@乙:真的吗？[吃惊]//@丁：看看", "", ROOT_ID],
        [SECOND_ID, "2", "乙", "真的吗？//@丁:看看", "", ROOT_ID],
    ]
    tables = parse_file("search.csv", [SEARCH_HEADER, *rows])
    third, second = tables.posts[encode_base62(THIRD_ID)], tables.posts[encode_base62(SECOND_ID)]
    assert third["parent"] in second["aliases"]
    assert third["basis"] == second["basis"] == "text"
    assert tables.placeholders[third["parent"]]["parent"] == second["parent"]
    assert tables.placeholders[second["parent"]]["parent"] == encode_base62(ROOT_ID)


def test_repeated_handle_in_a_chain_creates_no_cycle(parse_file):
    row = [THIRD_ID, "3", "甲", "好//@乙:明天//@甲:哪天//@乙:去吗", "", ROOT_ID]
    tables = parse_file("search.csv", [SEARCH_HEADER, row])
    path = [tables.posts[encode_base62(THIRD_ID)]["parent"]]
    for _ in range(3):
        path.append(tables.placeholders[path[-1]]["parent"])
    assert len(set(path)) == 4
    assert path[-1] == encode_base62(ROOT_ID)


def test_json_yields_the_embedded_original(parse_file):
    original = {
        "id": int(ROOT_ID),
        "user_id": 22,
        "screen_name": "乙",
        "text": "原文",
        "pics": "a,b",
    }
    item = {"id": int(SECOND_ID), "text": "转", "retweet": original}
    tables = parse_file("11.json", {"user": {"id": "11", "followers_count": 5}, "weibo": [item]})
    assert tables.edges == {(encode_base62(SECOND_ID), "repost", encode_base62(ROOT_ID))}
    assert tables.posts[encode_base62(ROOT_ID)]["media"] == ["a", "b"]
    assert (tables.users["11"]["followers"], tables.users["22"]["handle"]) == (5, "乙")


def test_users_file_provides_the_timeline_handle(parse_file):
    users = parse_file("users.csv", [["用户id", "昵称", "微博数"], ["11", "乙", "3"]]).users
    assert (users["11"]["handle"], users["11"]["posts"]) == ("乙", 3)
    timeline = parse_file(
        "11/11.csv", [TIMELINE_HEADER, [SECOND_ID, "转", "", "False", "", "", ROOT_ID, ""]]
    )
    search = parse_file(
        "search.csv", [SEARCH_HEADER, [THIRD_ID, "3", "丙", "//@乙:转", "", ROOT_ID]]
    )
    assert (
        search.posts[encode_base62(THIRD_ID)]["parent"]
        in timeline.posts[encode_base62(SECOND_ID)]["aliases"]
    )
