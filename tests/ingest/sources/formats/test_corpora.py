from datetime import UTC, datetime

import pytest

from graphsec import InputError

NOON = datetime(2016, 5, 6, 12, tzinfo=UTC)
ROOT_ID = str((int(NOON.timestamp()) * 1000 - 1288834974657 << 22) + 7)


def test_pheme_attaches_orphan_replies_to_the_root(write_file, read_tables, tmp_path):
    def make_tweet(post_id, parent):
        return {
            "id": post_id,
            "text": "R&amp;D",
            "user": {"id": 5},
            "in_reply_to_status_id": parent,
        }

    thread_directory = "storm-all-rnr-threads/rumours/10"
    write_file(f"{thread_directory}/source-tweets/10.json", make_tweet(10, 9))
    for post_id, parent in [(10, 9), (11, 10), (12, 11), (13, 99), (14, None)]:
        write_file(f"{thread_directory}/reactions/{post_id}.json", make_tweet(post_id, parent))
    write_file(
        f"{thread_directory}/annotation.json",
        {"is_rumour": "rumour", "misinformation": "1", "true": 0},
    )
    write_file(f"{thread_directory}/structure.json", '{"10": {"11”: []}}')
    tables = read_tables(tmp_path)
    parents = {post_id: post.get("parent") for post_id, post in tables.posts.items()}
    assert parents == {"10": None, "11": "10", "12": "11", "13": "10", "14": "10"}
    assert tables.count_notes("attached to the root") == 2
    assert tables.labels == {"10": ("rumour", "rumour")}
    root = tables.posts["10"]
    assert (root["text"], root["event"], root["veracity"]) == ("R&D", "storm", "refuted")
    assert not tables.rejection_reasons


def test_twitter15_builds_a_spanning_tree_and_counts_dropped_edges(
    write_file, read_tables, tmp_path
):
    sentinel, root = ["ROOT", "ROOT", "0.0"], ["1", ROOT_ID, "0.0"]
    a, b, backdated = ["2", ROOT_ID, "1.0"], ["3", "77", "2.0"], ["4", ROOT_ID, "-5.0"]
    unreachable, unreachable_child = ["8", ROOT_ID, "3.0"], ["9", ROOT_ID, "4.0"]
    edges = [(root, a), (sentinel, root), (root, a), (a, a), (a, b), (b, root), (root, backdated)]
    edges += [(backdated, b), (unreachable, unreachable_child)]
    write_file(f"tree/{ROOT_ID}.txt", "".join(f"{parent}->{child}\n" for parent, child in edges))
    write_file("label.txt", f"non-rumor:{ROOT_ID}\n")
    write_file("source_tweets.txt", f"{ROOT_ID}\tit is true\n")
    tables = read_tables(tmp_path)
    nodes = {post["id"]: post for post in tables.rows["posts"] if "author" in post}
    tree_edges = {
        (post["author"], post["kind"], nodes[post["parent"]]["author"], post["created_at"].minute)
        for post in nodes.values()
        if post["id"] != ROOT_ID
    }
    assert tree_edges == {("2", "repost", "1", 1), ("3", "reply", "2", 2), ("4", "repost", "1", 55)}
    assert nodes[ROOT_ID]["created_at"] == NOON
    reasons = ("duplicate", "self-loops", "cycle", "unreachable")
    assert [tables.count_notes(reason) for reason in reasons] == [1, 1, 2, 1]
    assert tables.labels == {ROOT_ID: ("rumour", "non-rumour")}
    assert "it is true" in [post.get("text") for post in tables.rows["posts"]]


def test_ced_joins_originals_with_reposts(write_file, read_tables, tmp_path):
    def make_repost(post_id, parent, date="2013-04-20 20:00:00"):
        return {
            "mid": post_id,
            "uid": "2",
            "parent": parent,
            "text": "转",
            "date": date,
            "kids": [],
        }

    original = {"text": "原文", "user": "empty", "has_url": False, "time": 1366459200}
    write_file("original-microblog/1_zRoot_11.json", original)
    reposts = [
        make_repost("zA", ""),
        make_repost("zB", "zA", "01月14日 19:34"),
        make_repost("zA", "zB"),
    ]
    write_file("rumor-repost/1_zRoot_11.json", [*reposts, make_repost("zC", "zGone")])
    tables = read_tables(tmp_path)
    parents = {post_id: post.get("parent") for post_id, post in tables.posts.items()}
    assert parents == {"zRoot": None, "zA": "zRoot", "zB": "zA", "zC": "zGone"}
    assert tables.placeholders["zGone"]["parent"] == "zRoot"
    assert tables.posts["zRoot"]["author"] == "11"
    assert tables.posts["zA"]["created_at"] == tables.posts["zRoot"]["created_at"]
    assert "created_at" not in tables.posts["zB"]
    assert tables.labels == {"zRoot": ("rumour", "rumour")}


def test_crisislex_yields_events_timestamps_and_witness_labels(parse_file, write_file):
    write_file("2016_Storm-event_description.json", {"categorization": {"type": "Floods"}})
    text = (
        "Tweet ID, Tweet Text, Information Source, Information Type, Informativeness\n"
        f'"{ROOT_ID}","I see it",Eyewitness,Other,Related\n"5","News",Media,Other,Related\n'
    )
    tables = parse_file("2016_Storm-tweets_labeled.csv", text)
    post = tables.posts[ROOT_ID]
    assert (post["event"], post["event_category"]) == ("2016_Storm", "floods")
    assert post["created_at"] == NOON
    assert tables.labels == {ROOT_ID: ("witness", "witness"), "5": ("witness", "other")}
    t6_tables = parse_file(
        "Storm-ontopic_offtopic.csv", f"tweet id, tweet, label\n'{ROOT_ID}',Wet,on-topic\n"
    )
    assert t6_tables.posts[ROOT_ID]["informativeness"] == "on-topic"


@pytest.mark.parametrize(
    "header",
    [
        "COMMENT_ID,AUTHOR,DATE,CONTENT,CLASS",
        "Comment Id,Author,Date,Content,Class",
        "commentId,author,date,content,class",
    ],
)
def test_youtube_spam_header_matches_regardless_of_case_and_punctuation(parse_file, header):
    rows = [["a", "One", "2016-05-06T12:00:00", "A &amp; B", "1"], ["b", "Two", "", "Nice", "0.0"]]
    tables = parse_file("video.csv", [header.split(","), *rows])
    assert (tables.posts["a"]["text"], tables.posts["a"]["network"]) == ("A & B", "youtube")
    assert tables.labels == {"a": ("anomaly", "abnormal"), "b": ("anomaly", "normal")}


@pytest.mark.parametrize("text", ["# Graph\n# From\tTo\n0\t1\n2\t0\n", "0 1 5\r\n2 0 1\r\n"])
def test_snap_edges_require_a_network(parse_file, text):
    assert parse_file("graph.txt", text, network="forum").follows == {("0", "1"), ("2", "0")}
    with pytest.raises(InputError, match="`network`"):
        parse_file("graph.txt", text)


def test_snap_checkins_infer_the_network_from_the_file_name(parse_file):
    text = "7\t2016-05-06T12:00:00Z\t52.5\t13.4\t99\n" * 2 + "8\t\t\t\t\n"
    tables = parse_file("loc-gowalla_totalCheckins.txt", text)
    expected = {"network": "gowalla", "user": "7", "time": NOON, "lat": 52.5, "lon": 13.4}
    assert tables.rows["checkins"] == [expected] * 2
    assert len(tables.rejection_reasons) == 1
    overridden = parse_file("loc-gowalla_totalCheckins.txt", text, network="other")
    assert overridden.rows["checkins"][0]["network"] == "other"
