from datetime import UTC, datetime

NOON = "2024-05-06T12:00:00Z"
NOON_US = int(datetime(2024, 5, 6, 12, tzinfo=UTC).timestamp()) * 10**6


def make_uri(handle, record_key="1", collection="feed.post"):
    return f"at://did:plc:{handle}/app.bsky.{collection}/{record_key}"


def make_profile(handle):
    return {"did": f"did:plc:{handle}", "handle": f"{handle}.example"}


def make_post_view(handle, text="hello", **record):
    record = {"text": text, "createdAt": NOON, **record}
    return {
        "uri": make_uri(handle),
        "author": make_profile(handle),
        "record": record,
        "indexedAt": NOON,
    }


def make_event(handle, collection, record, operation="create"):
    commit = {"operation": operation, "collection": f"app.bsky.{collection}", "rkey": "1"}
    return {"did": f"did:plc:{handle}", "time_us": NOON_US, "commit": commit | {"record": record}}


def make_reply_reference(handle):
    return {"parent": {"uri": make_uri(handle)}, "root": {"uri": make_uri("a")}}


def test_thread_yields_replies_and_skips_stubs(parse_file):
    thread = {
        "post": make_post_view("b", reply=make_reply_reference("a")),
        "parent": {"uri": make_uri("a"), "notFound": True},
        "replies": [
            {"post": make_post_view("c", reply=make_reply_reference("b"))},
            {"uri": make_uri("d"), "blocked": True, "author": {"did": "did:plc:d"}},
        ],
    }
    tables = parse_file("thread.json", {"thread": thread})
    assert tables.edges == {
        (make_uri("b"), "reply", make_uri("a")),
        (make_uri("c"), "reply", make_uri("b")),
    }
    assert tables.users.keys() == {"did:plc:b", "did:plc:c"}
    assert tables.posts[make_uri("b")]["url"] == "https://bsky.app/profile/did:plc:b/post/1"


def test_post_maps_quotes_media_links_and_hashtags(parse_file):
    image = {"alt": "A bridge", "image": {"ref": {"$link": "cid"}}}
    embed = {"record": {"record": {"uri": make_uri("a")}}, "media": {"images": [image]}}
    facets = [{"features": [{"uri": "https://news.example/long"}, {"tag": "Flood"}]}]
    quote_view = make_post_view("b", "news.example/lo...", embed=embed, facets=facets)
    quoted_view = {"uri": make_uri("a"), "author": make_profile("a"), "value": {"text": "quoted"}}
    quote_view["embed"] = {"record": {"record": quoted_view}}
    list_quote_view = make_post_view(
        "c", embed={"record": {"uri": make_uri("a", collection="graph.list")}}
    )
    tables = parse_file("search.json", {"posts": [quote_view, list_quote_view]})
    assert tables.edges == {(make_uri("b"), "quote", make_uri("a"))}
    assert tables.posts[make_uri("a")]["text"] == "quoted"
    post = tables.posts[make_uri("b")]
    assert (post["links"], post["hashtags"]) == (["https://news.example/long"], ["flood"])
    assert post["media"][0].endswith("did:plc:b/cid@jpeg")
    assert post["media_titles"] == ["A bridge"]


def test_follow_lists_have_the_correct_edge_direction(parse_file):
    pages = [
        {"subject": make_profile("a"), "follows": [make_profile("b")]},
        {"subject": make_profile("a"), "followers": [make_profile("c")]},
    ]
    follows = parse_file("lists.jsonl", pages).follows
    assert follows == {("did:plc:a", "did:plc:b"), ("did:plc:c", "did:plc:a")}


def test_backdated_post_is_kept_and_flagged(parse_file):
    backdated = make_post_view("a", createdAt="2019-01-01T00:00:00Z")
    tables = parse_file("search.json", {"posts": [backdated, make_post_view("b")]})
    assert [post.get("flag") for post in tables.posts.values()] == ["backdated", None]
    stream_tables = parse_file("stream.jsonl", [make_event("a", "feed.post", backdated["record"])])
    assert stream_tables.posts[make_uri("a")]["flag"] == "backdated"


def test_reader_ignores_the_collector_opt_out_label(parse_file):
    post = make_post_view("a")
    post["author"]["labels"] = [{"val": "!no-unauthenticated"}]
    assert make_uri("a") in parse_file("search.json", {"posts": [post]}).posts


def test_repost_id_is_equal_in_every_format(parse_file):
    minet_rows = [
        ["uri", "user_did", "repost_by_user_did"],
        [make_uri("a"), "did:plc:a", "did:plc:b"],
    ]
    files = {
        "feed.json": {"feed": [{"post": make_post_view("a"), "reason": {"by": make_profile("b")}}]},
        "reposters.json": {"uri": make_uri("a"), "repostedBy": [make_profile("b")]},
        "stream.jsonl": [make_event("b", "feed.repost", {"subject": {"uri": make_uri("a")}})],
        "minet.csv": minet_rows,
    }
    for name, content in files.items():
        assert parse_file(name, content).edges == {
            (make_uri("a") + "#reposted-by:did:plc:b", "repost", make_uri("a"))
        }


def test_jetstream_repost_parent_is_the_via_repost(parse_file):
    via = {
        "subject": {"uri": make_uri("a")},
        "via": {"uri": make_uri("b", collection="feed.repost")},
    }
    tables = parse_file("stream.jsonl", [make_event("c", "feed.repost", via)])
    [(_, _, via_id)] = tables.edges
    assert tables.placeholders[via_id]["parent"] == make_uri("a")
    later_tables = parse_file(
        "later.jsonl", [make_event("b", "feed.repost", {"subject": {"uri": make_uri("a")}})]
    )
    assert via_id in later_tables.posts


def test_jetstream_reads_follows_and_profiles_and_counts_other_events(parse_file):
    events = [
        make_event("a", "feed.like", {"subject": {"uri": make_uri("b")}}),
        make_event("a", "graph.follow", {"subject": "did:plc:b"}),
        make_event("a", "actor.profile", {"displayName": "A"}),
        make_event("a", "feed.post", None, operation="delete"),
    ]
    tables = parse_file("stream.jsonl", events)
    assert (tables.posts, tables.follows) == ({}, {("did:plc:a", "did:plc:b")})
    assert tables.users["did:plc:a"]["name"] == "A"
    assert (tables.count_notes("likes"), tables.count_notes("deletions")) == (1, 1)


def test_jetstream_reads_wire_format_version_2(parse_file):
    payload = {"$type": "network.bsky.jetstream.subscribeEvents#commit", "did": "did:plc:a"}
    payload |= {"time": NOON, **make_event("a", "feed.post", {"text": "hi"})["commit"]}
    tables = parse_file("stream.jsonl", [{"$type": "message", "payload": payload}])
    assert tables.posts[make_uri("a")]["text"] == "hi"


def test_minet_uses_original_text_and_utc_timestamp(parse_file):
    row = {
        "uri": make_uri("b"),
        "user_did": "did:plc:b",
        "timestamp_utc": NOON_US // 10**6,
        "local_time": "2024-05-06T14:00:00",
        "text": "reply « quoted »",
        "original_text": "reply",
        "to_post_uri": make_uri("a"),
        "quoted_uri": make_uri("c"),
        "hashtags": "one|two",
    }
    post = parse_file("minet.csv", [row.keys(), row.values()]).posts[make_uri("b")]
    assert (post["text"], post["created_at"].hour) == ("reply", 12)
    assert (post["parent"], post["quotes"], post["hashtags"]) == (
        make_uri("a"),
        make_uri("c"),
        ["one", "two"],
    )
