import pytest

from graphsec import InputError
from graphsec.ingest.collectors import PlatformError
from tests.ingest.collectors import mock_network


def get_uri(post):
    return f"at://did:plc:{mock_network.get_author(post)}/app.bsky.feed.post/{post}"


def build_profile(name):
    labels = [{"val": "!no-unauthenticated"}] * (name == mock_network.OPTED_OUT)
    return {"did": f"did:plc:{name}", "handle": f"{name}.example", "labels": labels}


def build_post_view(post):
    author, parent, quoted = mock_network.POSTS[post]
    record = {"text": mock_network.get_text(post), "createdAt": "2024-05-06T12:00:00Z"}
    post_view = {"uri": get_uri(post), "author": build_profile(author), "record": record}
    if parent:
        root = mock_network.list_ancestors(post)[0]
        record["reply"] = {"parent": {"uri": get_uri(parent)}, "root": {"uri": get_uri(root)}}
    if quoted:
        record["embed"] = {"record": {"uri": get_uri(quoted)}}
        post_view["embed"] = {"record": build_post_view(quoted)}
    return post_view | {
        "replyCount": len(mock_network.list_replies(post)),
        "repostCount": len(mock_network.REPOSTERS.get(post, [])),
        "quoteCount": len(mock_network.list_quotes(post)),
    }


def build_thread(post, depth):
    node = {"post": build_post_view(post)}
    if depth:
        replies = mock_network.list_replies(post)
        node["replies"] = [build_thread(reply, depth - 1) for reply in replies]
    return node


def build_feed_item(post):
    item = {"post": build_post_view(post)}
    if parent := mock_network.POSTS[post][1]:
        item["reply"] = {"parent": build_post_view(parent)}
    return item


def handle_request(request):
    method, params = request.path.rpartition(".")[2], request.params
    name = params.get("actor", "").removeprefix("did:plc:").removesuffix(".example")
    post = int(params.get("uri", "/0").rpartition("/")[2])
    if method == "getProfile":
        is_registered = bool(mock_network.list_posts(name))
        return build_profile(name) if is_registered else (400, {"message": "Profile not found"}, {})
    if method == "getPostThread":
        return {"thread": build_thread(post, 2)}  # the mock limits the depth to 2
    assert int(params["limit"]) <= 100
    key, items = {
        "searchPosts": ("posts", map(build_post_view, mock_network.POSTS)),
        "getAuthorFeed": ("feed", map(build_feed_item, mock_network.list_posts(name))),
        "getFollows": ("follows", map(build_profile, mock_network.list_following(name))),
        "getFollowers": ("followers", map(build_profile, mock_network.list_followers(name))),
        "getRepostedBy": ("repostedBy", map(build_profile, mock_network.REPOSTERS.get(post, []))),
        "getQuotes": ("posts", map(build_post_view, mock_network.list_quotes(post))),
    }[method]
    items, cursor = mock_network.get_page(list(items), params.get("cursor"))
    context = {"subject": build_profile(name)} if name else {"uri": params.get("uri")}
    return {key: items, **context} | ({"cursor": cursor} if cursor else {})


@pytest.fixture(autouse=True)
def _install_handler(server):
    server.handler = handle_request


def test_search_paginates_and_excludes_opted_out_accounts(run_collection, read_saved_values):
    collection = run_collection("bluesky", search="flood")
    expected = {get_uri(post) for post in mock_network.POSTS if post != 3}
    assert read_saved_values(collection, "posts", "id") == expected
    assert (collection.requests, collection.accounts_left_out, collection.finished) == (5, 1, True)
    assert mock_network.OPTED_OUT_TEXT not in collection.file.read_text()
    assert "optout.example" not in collection.file.read_text()


def test_post_collects_the_complete_tree_from_an_inner_node(run_collection, read_saved_values):
    collection = run_collection("bluesky", post="https://bsky.app/profile/c.example/post/4")
    reposts = {
        f"{get_uri(post)}#reposted-by:did:plc:{reposter}"
        for post, reposter in [(1, "c"), (1, "d"), (5, "e")]
    }
    expected = set(map(get_uri, mock_network.COLLECTABLE_TREE)) | reposts
    assert read_saved_values(collection, "posts", "id") == expected


@pytest.mark.parametrize(("hops", "expected_accounts"), [(0, "a"), (1, "abe"), (2, "abec")])
def test_user_crawl_is_breadth_first_within_hops(run_collection, server, hops, expected_accounts):
    run_collection("bluesky", user="@a.example", hops=hops)
    feeds = [
        request.params for request in server.requests if request.path.endswith("getAuthorFeed")
    ]
    assert "".join(feed["actor"][8:] for feed in feeds if "cursor" not in feed) == expected_accounts


def test_user_crawl_saves_follows(run_collection, read_saved_values):
    collection = run_collection("bluesky", user="a.example")
    follows = read_saved_values(collection, "follows", "source", "target")
    assert follows == {("did:plc:a", "did:plc:b"), ("did:plc:e", "did:plc:a")}


def test_opted_out_or_unknown_account_raises_and_saves_nothing(run_collection, tmp_path):
    with pytest.raises(InputError, match="opted out"):
        run_collection("bluesky", user="optout.example")
    with pytest.raises(PlatformError, match="Profile not found"):
        run_collection("bluesky", user="nobody.example")
    assert not [path for path in tmp_path.iterdir() if path.suffix != ".lock"]


def test_forbidden_search_error_names_the_login_variables(run_collection, server):
    server.faults[1] = 403, b"<html>Forbidden</html>", {}
    with pytest.raises(PlatformError, match="BLUESKY_APP_PASSWORD"):
        run_collection("bluesky", search="flood")


def test_expired_session_is_renewed(run_collection, server, monkeypatch, tmp_path):
    monkeypatch.setenv("BLUESKY_HANDLE", "me.example")
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", "s3cret-password")
    server.faults = {
        1: {"accessJwt": "s3cret-1"},
        3: (400, {"error": "ExpiredToken"}, {}),
        4: {"accessJwt": "s3cret-2"},
    }
    assert run_collection("bluesky", search="flood").finished
    assert server.requests[0].params == {"identifier": "me.example", "password": "s3cret-password"}
    tokens = [request.token for request in server.requests[:5]]
    assert tokens == [None, "s3cret-1", "s3cret-1", None, "s3cret-2"]
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.iterdir())
