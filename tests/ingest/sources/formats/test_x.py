import json
import zipfile
from datetime import UTC, datetime

import pytest

NOON = datetime(2021, 3, 4, 12, tzinfo=UTC)
V1_NOON = "Thu Mar 04 12:00:00 +0000 2021"
FULL_TEXT = "The river is over the bridge & rising #flood"
ESCAPED_TEXT = FULL_TEXT.replace("&", "&amp;")
TRUNCATED_TEXT = "RT @one: The river is over…"


def make_v1_tweet(post_id, text="hello", user_id=1, **fields):
    author = {"id_str": str(user_id), "screen_name": f"user{user_id}", "followers_count": 7}
    return {"id_str": str(post_id), "created_at": V1_NOON, "text": text, "user": author, **fields}


def make_v2_post(post_id, text="hello", user_id=1, **referenced_ids):
    references = [{"type": kind, "id": str(value)} for kind, value in referenced_ids.items()]
    post = {
        "id": str(post_id),
        "text": text,
        "author_id": str(user_id),
        "conversation_id": str(post_id),
    }
    return post | {"created_at": "2021-03-04T12:00:00.000Z", "referenced_tweets": references}


def make_archive_file(section, items, part=0):
    return f"window.YTD.{section}.part{part} = {json.dumps(items, indent=2)}"


def test_v1_maps_every_column(parse_file):
    body = {
        "full_text": ESCAPED_TEXT,
        "entities": {
            "hashtags": [{"text": "Flood"}],
            "urls": [
                {"expanded_url": "https://news.example/a"},
                {"expanded_url": "https://twitter.com/two/status/8"},
            ],
        },
        "extended_entities": {
            "media": [{"media_url_https": "https://pics.example/1.jpg", "ext_alt_text": "Water"}]
        },
    }
    tweet = make_v1_tweet(
        10,
        "The river…",
        extended_tweet=body,
        retweet_count=3,
        quoted_status=make_v1_tweet(8, user_id=2),
    )
    tweet |= {"in_reply_to_status_id_str": "9", "quoted_status_id_str": "8"}
    tweet |= {"coordinates": {"coordinates": [13.4, 52.5]}, "place": {"full_name": "Berlin"}}
    tables = parse_file("dump.jsonl", [tweet])
    assert tables.posts["10"] == {
        "network": "twitter",
        "id": "10",
        "author": "1",
        "created_at": NOON,
        "text": FULL_TEXT,
        "parent": "9",
        "kind": "reply",
        "basis": "recorded",
        "quotes": "8",
        "url": "https://x.com/i/status/10",
        "links": ["https://news.example/a"],
        "hashtags": ["flood"],
        "media": ["https://pics.example/1.jpg"],
        "media_titles": ["Water"],
        "reposts": 3,
        "lat": 52.5,
        "lon": 13.4,
        "place": "Berlin",
    }
    assert tables.posts["8"]["author"] == "2"
    assert (tables.users["1"]["handle"], tables.users["1"]["followers"]) == ("user1", 7)


def test_v1_retweet_copies_the_original_text_but_not_its_quote(parse_file):
    original = make_v1_tweet(
        2, ESCAPED_TEXT, quoted_status_id_str="1", quoted_status=make_v1_tweet(1)
    )
    retweet = make_v1_tweet(
        3, TRUNCATED_TEXT, retweeted_status=original, quoted_status_id_str="1", retweet_count=9
    )
    tables = parse_file("dump.jsonl", [retweet])
    assert tables.edges == {("3", "repost", "2"), ("2", "quote", "1")}
    assert tables.posts["3"]["text"] == FULL_TEXT
    assert "reposts" not in tables.posts["3"]


def test_v1_accepts_missing_optional_keys_and_rejects_invalid_lines(parse_file):
    minimal_tweet = {"id_str": "2", "text": "no #entities", "user": {"id": 5}}
    lines = [
        {"limit": {"track": 4}},
        make_v1_tweet(1),
        '{"id_str": "7", "te',
        minimal_tweet,
        {"unrelated": 1},
    ]
    tables = parse_file("stream.jsonl", lines)
    assert tables.posts.keys() == {"1", "2"}
    assert (tables.posts["2"]["author"], tables.posts["2"]["hashtags"]) == ("5", ["entities"])
    assert (len(tables.rejection_reasons), tables.count_notes("stream notices")) == (2, 1)


def test_v1_reads_search_responses_and_account_lists(parse_file):
    search = {"statuses": [make_v1_tweet(1), make_v1_tweet(2)], "search_metadata": {}}
    assert parse_file("search.json", search).posts.keys() == {"1", "2"}
    account = {"id_str": "4", "screen_name": "four", "friends_count": 2}
    assert parse_file("users.jsonl", [account]).users["4"]["following"] == 2


@pytest.mark.parametrize("key_term", ["tweet", "post"])
def test_v2_page_is_read_with_tweet_or_post_keys(parse_file, key_term):
    original = make_v2_post(1, "cut") | {
        "note_tweet": {"text": ESCAPED_TEXT},
        "attachments": {"media_keys": ["m"]},
        "geo": {"place_id": "p", "coordinates": {"coordinates": [13.4, 52.5]}},
        "public_metrics": {"retweet_count": 4},
    }
    page = {
        "data": [
            make_v2_post(2, TRUNCATED_TEXT, retweeted=1),
            make_v2_post(3, replied_to=1, quoted=9),
        ],
        "includes": {
            "tweets": [original],
            "users": [{"id": "1", "username": "one", "public_metrics": {"tweet_count": 6}}],
            "media": [{"media_key": "m", "url": "https://pics.example/1.jpg"}],
            "places": [{"id": "p", "full_name": "Berlin"}],
        },
    }
    tables = parse_file("page.json", json.dumps(page).replace("tweet", key_term))
    assert tables.edges == {("2", "repost", "1"), ("3", "reply", "1")}
    assert tables.posts["3"]["quotes"] == "9"
    assert tables.posts["2"]["text"] == tables.posts["1"]["text"] == FULL_TEXT
    first = tables.posts["1"]
    assert (first["lat"], first["place"], first["reposts"]) == (52.5, "Berlin", 4)
    assert first["media"] == ["https://pics.example/1.jpg"]
    assert tables.users["1"]["posts"] == 6


def test_v2_reads_empty_and_large_pages_and_rejects_an_invalid_line(parse_file):
    large_page = {"data": [make_v2_post(post_id, "x" * 3600) for post_id in range(1, 101)]}
    assert len(json.dumps(large_page)) > 356_000
    tables = parse_file(
        "pages.jsonl",
        [{"meta": {"result_count": 0}}, large_page, '{"data": {', {"data": make_v2_post(200)}],
    )
    assert (len(tables.posts), len(tables.rejection_reasons)) == (101, 1)


def test_v2_flattened_post_yields_only_references_with_text(parse_file):
    post = make_v2_post(3, quoted=2, replied_to=1) | {"author": {"id": "1", "username": "one"}}
    post["referenced_tweets"][0] |= make_v2_post(2, user_id=5)
    tables = parse_file("flat.jsonl", [post])
    assert tables.posts.keys() == {"2", "3"}
    assert tables.users["1"]["handle"] == "one"


def test_v2_follow_direction_is_read_from_the_twarc_url(parse_file):
    pages = [
        {"data": [{"id": "2", "username": "two"}], "__twarc": {"url": f"/2/users/1/{name}?x=1"}}
        for name in ("followers", "following")
    ]
    assert parse_file("lists.jsonl", pages).follows == {("2", "1"), ("1", "2")}


TWARC_HEADER = [
    "id",
    "referenced_tweets.retweeted.id",
    "referenced_tweets.replied_to.id",
    "author_id",
]
TWARC_HEADER += ["text", "entities.hashtags", "author.id", "author.username"]


def test_twarc_csv_preserves_large_ids_in_sparse_columns(parse_file):
    large_id = "1367444321234567891"
    rows = [
        ["1", "", "", "5", "two\\nlines", '["#Tag"]', "5", "five"],
        ["2", large_id, "", "5", ESCAPED_TEXT, "", "5", "five"],
        ["3", "", large_id, "5", "reply", "", "5", "five"],
        ["1.36744E+18", "", "", "5", "rounded", "", "5", "five"],
    ]
    tables = parse_file("twarc.csv", [TWARC_HEADER, *rows])
    assert tables.edges == {("2", "repost", large_id), ("3", "reply", large_id)}
    assert (tables.posts["1"]["text"], tables.posts["1"]["hashtags"]) == ("two\nlines", ["tag"])
    assert tables.posts["2"]["text"] == FULL_TEXT
    assert len(tables.rejection_reasons) == 1
    assert "spreadsheet" in tables.rejection_reasons[0]


def test_zipped_multipart_archive_yields_only_public_data(read_tables, tmp_path):
    def make_archive_tweet(post_id, text):
        return {"tweet": {"id_str": post_id, "full_text": text, "created_at": V1_NOON}}

    files = {
        "account": make_archive_file(
            "account", [{"account": {"accountId": "7", "username": "seven"}}]
        ),
        "tweets": make_archive_file("tweets", [make_archive_tweet("1", "mine")]),
        "tweets-part1": make_archive_file(
            "tweets", [make_archive_tweet("2", TRUNCATED_TEXT)], part=1
        ),
        "follower": make_archive_file("follower", [{"follower": {"accountId": "8"}}]),
        "following": make_archive_file("following", [{"following": {"accountId": "9"}}]),
        "deleted-tweets": make_archive_file(
            "deleted_tweets", [make_archive_tweet("3", "regretted")]
        ),
        "direct-messages": make_archive_file("direct_messages", [{"dmConversation": {}}]),
        "like": make_archive_file("like", []),
    }
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"data/{name}.js", text)
    tables = read_tables(tmp_path / "archive.zip")
    posts = {(post["id"], post["author"], post["kind"]) for post in tables.posts.values()}
    assert posts == {("1", "7", "original"), ("2", "7", "repost")}
    assert tables.follows == {("8", "7"), ("7", "9")}
    assert not tables.rejection_reasons


def test_archive_expands_long_posts(parse_file, write_file):
    prefix = "Q&A on the flood, with all that we know so far"

    def make_note(text, created_at="2021-03-04T11:59:59.000Z", **core):
        return {"noteTweet": {"createdAt": created_at, "core": {"text": text, **core}}}

    notes = [
        make_note(f"{prefix} as of last year", created_at="2020-03-04T12:00:00.000Z"),
        make_note(
            f"{prefix} #flood &lt; https://t.co/a", urls=[{"expandedUrl": "https://a.example"}]
        ),
        make_note("The next post of the thread, which was sent in the same second"),
    ]
    write_file("note-tweet.js", make_archive_file("note_tweet", notes))
    texts = ["@ann Q&amp;A on the flood, with all that we know so far…", "Short"]
    tweets = [
        {"tweet": {"id_str": str(post_id), "full_text": text, "created_at": V1_NOON}}
        for post_id, text in enumerate(texts, 1)
    ]
    long_post, short_post = parse_file(
        "tweets.js", make_archive_file("tweets", tweets)
    ).posts.values()
    assert long_post["text"] == f"{prefix} #flood &lt; https://t.co/a"
    assert (long_post["links"], long_post["hashtags"]) == (["https://a.example"], ["flood"])
    assert short_post["text"] == "Short"


def test_archive_owner_is_read_from_the_manifest(parse_file, write_file):
    write_file("manifest.js", 'window.__THAR_CONFIG = {\n"userInfo": {"accountId": "7"}\n}')
    assert (
        parse_file("tweet.js", make_archive_file("tweet", [{"id_str": "1"}])).posts["1"]["author"]
        == "7"
    )


def test_archive_without_an_account_file_has_no_author(parse_file):
    tables = parse_file(
        "tweet.js", make_archive_file("tweet", [{"id_str": "1", "full_text": "alone"}])
    )
    assert tables.posts["1"]["text"] == "alone"
    assert "author" not in tables.posts["1"]
    assert tables.count_notes("no author") == 1


def make_web_result(post_id, text, **legacy):
    user = {"rest_id": "1", "core": {"screen_name": "one"}, "legacy": {"followers_count": 7}}
    return {
        "rest_id": str(post_id),
        "core": {"user_results": {"result": user}},
        "legacy": {"full_text": text, "created_at": V1_NOON, **legacy},
    }


def make_capture(data):
    return {"source_platform": "twitter.com", "timestamp_collected": 1700000000000, "data": data}


def test_zeeschuimer_unwraps_posts_and_skips_stubs(parse_file):
    original = make_web_result(1, "cut") | {
        "note_tweet": {"note_tweet_results": {"result": {"text": FULL_TEXT}}}
    }
    retweet = make_web_result(
        2, TRUNCATED_TEXT, retweeted_status_result={"result": {"tweet": original}}
    )
    quote = make_web_result(3, "look", quoted_status_id_str="9")
    quote["quoted_status_result"] = {"result": {"__typename": "TweetTombstone"}}
    tables = parse_file("capture.ndjson", [make_capture(retweet), make_capture(quote)])
    assert tables.posts.keys() == {"1", "2", "3"}
    assert tables.edges == {("2", "repost", "1"), ("3", "quote", "9")}
    assert tables.posts["2"]["text"] == FULL_TEXT
    assert (tables.users["1"]["handle"], tables.users["1"]["followers"]) == ("one", 7)


def test_post_row_is_equal_in_every_format(parse_file):
    twarc_rows = [
        [*TWARC_HEADER, "created_at"],
        ["1", "", "", "1", ESCAPED_TEXT, '["#flood"]', "", "", NOON],
    ]
    files = {
        "v1.jsonl": [make_v1_tweet(1, ESCAPED_TEXT)],
        "v2.jsonl": [{"data": [make_v2_post(1, ESCAPED_TEXT)]}],
        "flat.jsonl": [make_v2_post(1, ESCAPED_TEXT)],
        "twarc.csv": twarc_rows,
        "capture.ndjson": [make_capture(make_web_result(1, ESCAPED_TEXT))],
    }
    posts = [
        parse_file(name, content).posts["1"] | {"observed_at": 0} for name, content in files.items()
    ]
    assert posts[0]["hashtags"] == ["flood"]
    assert all(post == posts[0] for post in posts)


def test_standard_table_with_x_column_names_is_not_detected_as_x(parse_file):
    tables = parse_file(
        "posts.jsonl", [{"id": "1", "author_id": "2", "text": "hi"}], network="forum"
    )
    assert tables.formats == {"table"}


def test_twarc_csv_maps_every_column(parse_file):
    row = {
        "id": "1",
        "author_id": "5",
        "text": "hello",
        "referenced_tweets.quoted.id": "2",
        "entities.urls": '["https://news.example/a"]',
        "attachments.media": '[{"url": "https://pics.example/1.jpg"}]',
        "geo.full_name": "Berlin",
        "geo.coordinates.coordinates": "[13.4, 52.5]",
        "public_metrics.retweet_count": 3,
        "author.public_metrics.followers_count": 7,
        "author.entities.url.urls": '["https://site.example"]',
        "__twarc.retrieved_at": NOON,
    }
    tables = parse_file("twarc.csv", [row.keys(), row.values()])
    post, user = tables.posts["1"], tables.users["5"]
    assert tables.edges == {("1", "quote", "2")}
    assert post["links"] == ["https://news.example/a"]
    assert post["media"] == ["https://pics.example/1.jpg"]
    assert (post["place"], post["lat"], post["reposts"]) == ("Berlin", 52.5, 3)
    assert (user["followers"], user["website"]) == (7, "https://site.example")
    assert post["observed_at"] == user["observed_at"] == NOON
