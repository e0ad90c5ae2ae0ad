HOME_SERVER = "https://home.example"


def make_status(
    local_id, username="a", home_server=HOME_SERVER, queried_server=HOME_SERVER, **fields
):
    acct = username if home_server == queried_server else f"{username}@{home_server[8:]}"
    account = {
        "acct": acct,
        "url": f"{home_server}/@{username}",
        "avatar": "https://files.example/a.png",
    }
    post = {
        "id": str(local_id),
        "uri": f"{home_server}/users/{username}/statuses/{local_id}",
        "account": account,
    }
    return post | {"content": "<p>hello</p>", "created_at": "2024-05-06T12:00:00Z", **fields}


def test_html_is_converted_to_text_and_links(parse_file):
    content = (
        '<p><a href="https://home.example/@b" class="mention">@<span>b</span></a> 1 &lt;b&gt; 2'
        '<br>see <a href="https://news.example/?a=1&amp;b=2">'
        '<span class="invisible">https://</span>news.example</a></p>'
        '<p><a href="https://home.example/tags/x" rel="tag">#<span>X</span></a></p>'
    )
    media = [{"url": "https://files.example/1.png", "description": "A bridge"}]
    tags = [{"name": "X", "url": f"{HOME_SERVER}/tags/x"}]
    tables = parse_file(
        "timeline.json", [make_status(1, content=content, tags=tags, media_attachments=media)]
    )
    [post] = tables.posts.values()
    assert post["text"] == "@b 1 <b> 2\nsee https://news.example\n\n#X"
    assert (post["links"], post["hashtags"]) == (["https://news.example?a=1&b=2"], ["x"])
    assert post["media_titles"] == ["A bridge"]
    assert tables.users[f"{HOME_SERVER}/users/a"]["handle"] == "a@home.example"


def test_local_parent_id_is_an_alias_on_the_queried_server(parse_file):
    # The first post is remote, so only the second identifies the queried server.
    remote = make_status(5, "b", home_server="https://far.example")
    tables = parse_file("timeline.json", [remote, make_status(6, in_reply_to_id="5")])
    [(_, _, parent)] = tables.edges
    assert tables.posts[remote["uri"]]["aliases"] == [parent] == ["home.example/5"]


def test_equal_local_ids_on_two_servers_have_distinct_aliases(parse_file):
    other_server = "https://other.example"
    pages = [
        [make_status(5)],
        [make_status(5, home_server=other_server, queried_server=other_server)],
    ]
    aliases = [post["aliases"] for post in parse_file("pages.jsonl", pages).posts.values()]
    assert aliases == [["home.example/5"], ["other.example/5"]]


def test_thread_of_remote_posts_is_connected(parse_file):
    remote_server = "https://far.example"
    thread = [
        make_status(1, home_server=remote_server),
        make_status(2, home_server=remote_server, in_reply_to_id="1"),
    ]
    tables = parse_file("context.json", {"ancestors": [], "descendants": thread})
    [(_, _, parent)] = tables.edges
    assert parent in tables.posts[thread[0]["uri"]]["aliases"]


def test_boosts_and_quotes_yield_their_originals(parse_file):
    original = make_status(1)
    quote_html = (
        '<p class="quote-inline">RE: <a href="https://home.example/@a/1">x</a></p><p>so</p>'
    )
    quote = make_status(
        3, "c", quote={"state": "accepted", "quoted_status": original}, content=quote_html
    )
    tables = parse_file("timeline.json", [make_status(2, "b", reblog=original, content=""), quote])
    boost_id = f"{original['uri']}#reposted-by:{HOME_SERVER}/users/b"
    assert tables.edges == {
        (boost_id, "repost", original["uri"]),
        (quote["uri"], "quote", original["uri"]),
    }
    assert (tables.posts[boost_id]["text"], tables.posts[quote["uri"]]["text"]) == ("hello", "so")


def test_archive_ids_equal_api_ids(parse_file, write_file, read_tables):
    actor, boosted = f"{HOME_SERVER}/users/a", make_status(9, "b")
    note = {
        "id": f"{actor}/statuses/1",
        "content": "<p>R&amp;D</p>",
        "inReplyTo": boosted["uri"],
        "attachment": [{"url": "/media/1.png"}],
    }
    items = [
        {"type": "Create", "actor": actor, "object": note},
        {"type": "Announce", "actor": actor, "object": boosted["uri"]},
    ]
    write_file("archive/actor.json", {"@context": "", "id": actor, "preferredUsername": "a"})
    write_file("archive/likes.json", {"@context": "", "orderedItems": [boosted["uri"]]})
    tables = read_tables(
        write_file("archive/outbox.json", {"@context": "", "orderedItems": items}).parent
    )
    api_tables = parse_file("timeline.json", [make_status(1), make_status(2, reblog=boosted)])
    assert tables.posts.keys() == api_tables.posts.keys() - {boosted["uri"]}
    assert tables.users[actor]["handle"] == api_tables.users[actor]["handle"]
    post = tables.posts[note["id"]]
    assert (post["text"], post["parent"]) == ("R&D", boosted["uri"])
    assert post["media"] == [f"{HOME_SERVER}/media/1.png"]
    assert not tables.rejection_reasons


def test_html_lists_and_blocks_end_with_newlines(parse_file):
    content = "<h1>Title</h1><ul><li>one</li><li>two<br/>lines</li></ul><pre>a &amp;amp; b</pre>"
    [post] = parse_file("timeline.json", [make_status(1, content=content)]).posts.values()
    assert post["text"] == "Title\n\none\ntwo\nlines\na &amp; b"


def test_profile_html_is_converted_to_bio_and_website(parse_file):
    fields = [{"value": "no link"}, {"value": '<a href="https://site.example/a">site</a>'}]
    account = make_status(1)["account"] | {"note": "<p>R&amp;D</p>", "fields": fields}
    [user] = parse_file("account.json", account).users.values()
    assert (user["bio"], user["website"]) == ("R&D", "https://site.example/a")
