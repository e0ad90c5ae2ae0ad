import pytest

from graphsec import InputError
from graphsec.ingest.collectors import PlatformError
from tests.ingest.collectors import mock_network

NAMES = ["a", "b", "c", "d", "e", mock_network.OPTED_OUT]
PAGE_SIZE_RANGES = {
    "recent": (10, 100),
    "all": (10, 500),
    "tweets": (5, 100),
    "following": (1, 1000),
    "followers": (1, 1000),
    "retweets": (1, 100),
    "quote_tweets": (10, 100),
}


def build_user(name):
    return {
        "id": str(NAMES.index(name)),
        "username": name,
        "protected": name == mock_network.OPTED_OUT,
    }


def build_tweet(post):
    author, parent, quoted = mock_network.POSTS[post]
    references = {"replied_to": parent, "quoted": quoted}
    return {
        "id": str(post),
        "text": mock_network.get_text(post),
        "author_id": build_user(author)["id"],
        "conversation_id": str([*mock_network.list_ancestors(post), post][0]),
        "referenced_tweets": [
            {"type": kind, "id": str(id)} for kind, id in references.items() if id
        ],
        "public_metrics": {
            "reply_count": len(mock_network.list_replies(post)),
            "retweet_count": len(mock_network.REPOSTERS.get(post, [])),
            "quote_count": len(mock_network.list_quotes(post)),
        },
    }


def build_retweet(post, name):
    author_id = build_user(name)["id"]
    return build_tweet(post) | {
        "id": f"{post}0{author_id}",
        "author_id": author_id,
        "referenced_tweets": [{"type": "retweeted", "id": str(post)}],
    }


class MockApi:
    """A request handler that computes the cost of its responses independently, in mills."""

    def __init__(self):
        self.cost_mills = 0

    def __call__(self, request):
        assert request.token == "s3cret"
        match request.path.split("/")[2:]:
            case ["users", "by", "username", name] if name in NAMES:
                self.cost_mills += 10
                return {"data": build_user(name)}
            case ["users", "by", "username", _]:
                return {"errors": [{"title": "Not Found Error"}]}
            case ["tweets", post]:
                tweet = build_tweet(int(post))
                return self.charge_items([tweet]) | {"data": tweet}
        min_size, max_size = PAGE_SIZE_RANGES[request.path.rpartition("/")[2]]
        size = int(request.params["max_results"])
        assert min_size <= size <= max_size
        start = int(request.params.get("pagination_token", 0))
        items, end = self.list_items(request), start + min(size, mock_network.PAGE_SIZE)
        meta = {"result_count": len(items[start:end])}
        meta |= {"next_token": str(end)} if end < len(items) else {}
        return self.charge_items(items[start:end]) | {"meta": meta}

    def list_items(self, request):
        match request.path.split("/")[2:]:
            case ["tweets", "search", _]:
                root = request.params["query"].partition("conversation_id:")[2]
                posts = [
                    post
                    for post in mock_network.POSTS
                    if not root or int(root) in mock_network.list_ancestors(post)
                ]
                return list(map(build_tweet, posts))
            case ["tweets", post, "retweets"]:
                return [
                    build_retweet(int(post), name) for name in mock_network.REPOSTERS[int(post)]
                ]
            case ["tweets", post, "quote_tweets"]:
                return list(map(build_tweet, mock_network.list_quotes(int(post))))
            case ["users", id, "tweets"]:
                return list(map(build_tweet, mock_network.list_posts(NAMES[int(id)])))
            case ["users", id, relation]:
                names = getattr(mock_network, f"list_{relation}")(NAMES[int(id)])
                return list(map(build_user, names))

    def charge_items(self, items):
        authors = [build_user(NAMES[int(item["author_id"])]) for item in items if "text" in item]
        self.cost_mills += 5 * len(authors) + 10 * len(items)
        return {"data": items, "includes": {"users": authors}} if items else {}


@pytest.fixture(autouse=True)
def api(server, monkeypatch):
    monkeypatch.setenv("X_BEARER_TOKEN", "s3cret")
    server.handler = MockApi()
    return server.handler


def test_missing_or_insufficient_budget_raises_before_any_request(run_collection, server):
    with pytest.raises(InputError, match="`budget`"):
        run_collection("x", search="flood")
    with pytest.raises(InputError, match="smallest page"):
        run_collection("x", search="flood", budget=0.1)
    assert not server.requests


def test_search_excludes_protected_accounts_and_reports_the_cost(
    run_collection, read_saved_values, api
):
    collection = run_collection("x", search="flood", budget=5)
    expected = {str(post) for post in mock_network.POSTS if post != 3}
    assert read_saved_values(collection, "posts", "id") == expected
    assert mock_network.OPTED_OUT not in collection.file.read_text()
    assert collection.cost == api.cost_mills / 1000 == 0.15


def test_post_collects_the_complete_tree(run_collection, read_saved_values, server):
    collection = run_collection("x", post="https://x.com/c/status/4?s=20", budget=5)
    expected = {*map(str, mock_network.COLLECTABLE_TREE), "102", "103", "504"}
    assert read_saved_values(collection, "posts", "id") == expected
    searches = [request for request in server.requests if "query" in request.params]
    assert all(
        request.path.endswith("/all") and "start_time" in request.params for request in searches
    )


def test_user_crawl_saves_follows(run_collection, read_saved_values):
    collection = run_collection("twitter", user="@a", budget=5)
    assert read_saved_values(collection, "follows", "source", "target") == {("0", "1"), ("4", "0")}
    assert read_saved_values(collection, "posts", "author") == {"0", "1", "4"}


@pytest.mark.parametrize("budget", [0.005, 0.02, 0.14, 0.2])
def test_max_page_cost_never_exceeds_the_remaining_budget(run_collection, server, api, budget):
    def record_max_cost(request):
        item_mills = 25 if request.path.endswith("tweets") else 10
        max_costs.append(api.cost_mills + int(request.params.get("max_results", 1)) * item_mills)
        return api(request)

    max_costs, server.handler = [0], record_max_cost
    collection = run_collection("x", user="a", hops=2, budget=budget)
    assert max(max_costs) <= budget * 1000
    assert (collection.stopped_by, collection.cost) == ("budget", api.cost_mills / 1000)


def test_malformed_response_is_charged_at_its_max_cost(run_collection, server):
    server.faults[1] = 200, b'{"data": [', {}
    collection = run_collection("x", search="flood", budget=0.3)
    assert (collection.requests, collection.cost, collection.stopped_by) == (1, 0.3, "budget")


def test_unknown_or_protected_account_raises(run_collection):
    with pytest.raises(PlatformError, match="Not Found"):
        run_collection("x", user="nobody", budget=1)
    with pytest.raises(InputError, match="opted out"):
        run_collection("x", user=mock_network.OPTED_OUT, budget=1)


def test_error_messages_redact_the_token(run_collection, server, monkeypatch):
    server.faults[1] = 401, {"detail": "s3cret is not valid"}, {}
    with pytest.raises(PlatformError, match=r"401 \(… is not valid\)"):
        run_collection("x", search="flood", budget=1)
    monkeypatch.setenv("X_BEARER_TOKEN", "s3c\nret")
    with pytest.raises(InputError, match="X_BEARER_TOKEN contains") as error:
        run_collection("x", search="flood", budget=1)
    assert "s3c" not in str(error.value)
