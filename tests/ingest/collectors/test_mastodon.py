import pytest

from graphsec import InputError
from graphsec.ingest.collectors.mastodon import _get_exclusion_key
from tests.ingest.collectors import mock_network

ORIGIN_URL = "https://home.example"


def get_uri(post):
    return f"{ORIGIN_URL}/users/{mock_network.get_author(post)}/statuses/{post}"


def build_account(name):
    flags = {
        "indexable": name != mock_network.OPTED_OUT,
        "discoverable": True,
        "hide_collections": name == "b",
    }
    return {"id": name, "acct": name, "url": f"{ORIGIN_URL}/@{name}", **flags}


def build_status(post):
    author, parent, quoted = mock_network.POSTS[post]
    return {
        "id": str(post),
        "uri": get_uri(post),
        "account": build_account(author),
        "visibility": "unlisted" if post == 9 else "public",
        "content": f"<p>{mock_network.get_text(post)}</p>",
        "in_reply_to_id": parent and str(parent),
        "quote": quoted and {"state": "accepted", "quoted_status": build_status(quoted)},
        "replies_count": len(mock_network.list_replies(post)),
        "reblogs_count": len(mock_network.REPOSTERS.get(post, [])),
        "quotes_count": len(mock_network.list_quotes(post)),
    }


def handle_search(request):
    query = request.params["q"]
    if request.params["type"] == "accounts":
        return {"accounts": [build_account("e"), build_account(query)]}
    assert request.token
    is_url = "resolve" in request.params
    posts = [int(query.rpartition("/")[2])] if is_url else list(mock_network.POSTS)
    page, _ = mock_network.get_page(posts, request.params.get("offset"))
    return {"statuses": list(map(build_status, page))}


def handle_request(request):
    match request.path.split("/")[3:]:
        case ["search"]:
            return handle_search(request)
        case ["accounts", "lookup"]:
            return build_account(request.params["acct"]) if request.token else (401, {}, {})
        case ["statuses", post]:
            return build_status(int(post))
        case ["statuses", post, "context"]:  # truncated in both directions
            ancestors = mock_network.list_ancestors(int(post))[-1:]
            descendants = mock_network.list_replies(int(post))
            return {
                "ancestors": list(map(build_status, ancestors)),
                "descendants": list(map(build_status, descendants)),
            }
        case ["statuses", post, "quotes"]:
            assert request.token
            items = map(build_status, mock_network.list_quotes(int(post)))
        case ["statuses", post, "reblogged_by"]:
            items = map(build_account, mock_network.REPOSTERS[int(post)])
        case ["accounts", name, "statuses"]:
            items = map(build_status, mock_network.list_posts(name))
        case ["accounts", name, relation]:
            items = map(build_account, getattr(mock_network, f"list_{relation}")(name))
        case ["timelines", "tag", _]:
            items = map(build_status, mock_network.POSTS)
    items, cursor = mock_network.get_page(list(items), request.params.get("max_id"))
    return 200, items, {"Link": f'<{request.path}?max_id={cursor}>; rel="next"'} if cursor else {}


@pytest.fixture(autouse=True)
def _install_handler(server):
    server.handler = handle_request


@pytest.fixture
def token(monkeypatch):
    monkeypatch.setenv("MASTODON_TOKEN", "s3cret")


PUBLIC_URIS = {get_uri(post) for post in mock_network.POSTS if post not in (3, 9)}


def test_hashtag_search_follows_the_link_header_and_saves_only_public_posts(
    run_collection, read_saved_values
):
    collection = run_collection("mastodon", search="#flood")
    assert read_saved_values(collection, "posts", "id") == PUBLIC_URIS
    assert (collection.accounts_left_out, collection.posts_left_out) == (1, 1)
    assert mock_network.OPTED_OUT not in collection.file.read_text()


def test_full_text_search_requires_a_token(run_collection, read_saved_values, monkeypatch):
    with pytest.raises(InputError, match="MASTODON_TOKEN"):
        run_collection("mastodon", search="flood")
    monkeypatch.setenv("MASTODON_TOKEN", "s3cret")
    collection = run_collection("mastodon", search="flood")
    assert read_saved_values(collection, "posts", "id") == PUBLIC_URIS


@pytest.mark.parametrize(
    "flags",
    [{"indexable": False}, {"noindex": True}, {"discoverable": False}, {"discoverable": None}],
)
def test_each_opt_out_flag_excludes_the_account_and_boosts_of_it(flags):
    original = build_status(1) | {"account": build_account("a") | flags}
    assert _get_exclusion_key(build_status(1)) is None
    boost = build_status(2) | {"reblog": original}
    assert _get_exclusion_key(boost) == f"account {ORIGIN_URL}/users/a"


def test_post_collects_the_complete_tree_from_truncated_contexts(
    run_collection, read_saved_values, server, token
):
    collection = run_collection("mastodon", post=f"{server.url}/@c/4")
    boosts = {
        f"{get_uri(post)}#reposted-by:{ORIGIN_URL}/users/{reposter}"
        for post, reposter in [(1, "c"), (1, "d"), (5, "e")]
    }
    expected = set(map(get_uri, mock_network.COLLECTABLE_TREE)) | boosts
    assert read_saved_values(collection, "posts", "id") == expected
    posts = read_saved_values(collection, "posts", "id", "parent")
    assert (get_uri(2), f"{server.url[7:]}/1") in posts


def test_user_crawl_without_a_token_skips_hidden_follow_lists(
    run_collection, read_saved_values, server
):
    collection = run_collection("mastodon", user="a", hops=2)
    follows = {
        (f"{ORIGIN_URL}/users/{source}", f"{ORIGIN_URL}/users/{target}")
        for source, target in ("ab", "ea")
    }
    assert read_saved_values(collection, "follows", "source", "target") == follows
    assert not [request for request in server.requests if "/b/follow" in request.path]


def test_token_is_sent_only_to_its_issuing_server(run_collection, server, create_server, token):
    other_server = create_server()
    assert run_collection("mastodon", post=f"{other_server.url}/@a/8").finished
    server.requests.clear()
    headers = {"Link": f'<{other_server.url}/next?max_id=8>; rel="next"'}
    server.faults[1] = 200, [build_status(1)], headers
    server.faults[2] = 302, {}, {"Location": f"{other_server.url}/moved"}
    assert run_collection("mastodon", search="#flood").unavailable == 1
    assert {request.token for request in server.requests} == {"s3cret"}
    assert not other_server.requests


def test_origin_server_is_queried_without_a_token(run_collection, server, create_server):
    other_server = create_server()
    other_server.handler = handle_request
    assert run_collection("mastodon", post=f"{other_server.url}/@a/1").finished
    assert not server.requests


def test_token_requires_the_server_variable(run_collection, server, monkeypatch, token):
    monkeypatch.delenv("MASTODON_SERVER")
    with pytest.raises(InputError, match="MASTODON_SERVER"):
        run_collection("mastodon", post=f"{server.url}/@a/1")
    assert not server.requests
