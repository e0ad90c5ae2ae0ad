"""Collect from one Mastodon server. Full-text search, quotes and long threads require a token."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable
from http import HTTPStatus

import httpx

from graphsec.errors import InputError
from graphsec.ingest.collectors.base import (
    CrawlTask,
    JsonObject,
    OptOutError,
    Page,
    create_account_tasks,
    create_filtered_page,
)
from graphsec.ingest.collectors.budget import Budget
from graphsec.ingest.collectors.http_client import (
    ApiClient,
    RequestRejectedError,
    parse_base_url,
    read_secret,
)
from graphsec.ingest.sources.formats.mastodon_api import get_account_id
from graphsec.options.collectors import CollectOptions

POSTS_PER_PAGE = 40
ACCOUNTS_PER_PAGE = 80

_HASHTAG_PATTERN = re.compile(r"#(\w+)")
_POST_URL_PATTERN = re.compile(r"(https?://[^/]+)/(?:@[^/]+|.*statuses)/(\w+)/?(?:[?#].*)?")
_PROFILE_URL_PATTERN = re.compile(r"(https?://[^/]+)/@([^/]+)/?")
# Task kind -> (path, type of the items), for endpoints that paginate with the Link header.
_PAGINATED_ENDPOINTS = {
    "hashtag": ("timelines/tag/{}", "statuses"),
    "posts": ("accounts/{}/statuses", "statuses"),
    "quotes": ("statuses/{}/quotes", "statuses"),
    "following": ("accounts/{}/following", "accounts"),
    "followers": ("accounts/{}/followers", "accounts"),
    "reblogged_by": ("statuses/{}/reblogged_by", "accounts"),
}


class MastodonCollector:
    """The `Collector` for Mastodon.

    With a token, every request goes to the server that issued it, which resolves remote content.
    Without one, requests go to the origin server of the account or post.
    """

    def __init__(self, options: CollectOptions, http_client: httpx.Client, budget: Budget) -> None:
        self._options = options
        configured_server = os.environ.get("MASTODON_SERVER")
        token = read_secret("MASTODON_TOKEN")
        if token and not configured_server:
            raise InputError("Set MASTODON_SERVER to the server that issued MASTODON_TOKEN.")
        origin_server, self._target = _parse_target(options)
        server = configured_server if token else origin_server or configured_server
        if not server:
            raise InputError("Set MASTODON_SERVER to the server to query, such as mastodon.social.")
        self.client = ApiClient(http_client, parse_base_url(server), budget)
        self.client.token = token
        self._origin_url = parse_base_url(origin_server or server)
        self._is_target_local = self._origin_url == self.client.base_url

    def create_initial_task(self) -> CrawlTask:
        query = (self._options.search or "").strip()
        if match := _HASHTAG_PATTERN.fullmatch(query):
            return CrawlTask("hashtag", match[1])
        if query and not self.client.token:
            raise InputError("Mastodon's search needs MASTODON_TOKEN; a single #hashtag does not.")
        if query:
            return CrawlTask("search", query)
        return CrawlTask("first account" if self._options.user else "first post", self._target)

    def fetch_page(self, task: CrawlTask) -> Page:
        match task.kind:
            case "search":
                return self._fetch_search_results(task)
            case "first account":
                return self._fetch_initial_account(task)
            case "first post":
                return self._fetch_initial_post(task)
            case "ancestors" | "replies":
                return self._fetch_context(task)
            case _:
                return self._fetch_list(task)

    def _fetch_search_results(self, task: CrawlTask) -> Page:
        offset = int(task.cursor or 0)
        response = self.client.get_json(
            "/api/v2/search",
            {"q": task.target, "type": "statuses", "limit": POSTS_PER_PAGE, "offset": offset},
        )
        statuses = response.body["statuses"]
        page = _create_page({"statuses": statuses}, response.url)
        page.cursor = str(offset + len(statuses)) if statuses else None
        return page

    def _fetch_initial_account(self, task: CrawlTask) -> Page:
        account, url = self._look_up_account(task.target)
        if _get_exclusion_key(account):
            raise OptOutError(task.target)
        page = _create_page({"accounts": [account]}, url)
        page.tasks = self._create_account_tasks(account, 0)
        return page

    def _fetch_initial_post(self, task: CrawlTask) -> Page:
        if self._is_target_local:
            response = self.client.get_json(f"/api/v1/statuses/{task.target}")
            status, url = response.body, response.url
        else:
            status, url = self._resolve_by_search(str(self._options.post).strip(), "statuses")
        page = _create_page({"statuses": [status]}, url)
        status = status.get("reblog") or status
        page.tasks = [
            _create_context_task(status, hop=0),
            *self._create_post_tasks(status, hop=1, fetched_reply_count=math.inf),
        ]
        return page

    def _fetch_context(self, task: CrawlTask) -> Page:
        """Fetch a post's context, and continue from both ends, where it may be truncated."""
        response = self.client.get_json(f"/api/v1/statuses/{task.target}/context")
        # Only the initial post's ancestors belong to its tree: a quote may be a reply in another.
        ancestors = response.body["ancestors"] if task.kind == "ancestors" else []
        descendants = response.body["descendants"]
        page = _create_page({"ancestors": ancestors, "descendants": descendants}, response.url)
        if ancestors:
            page.tasks.append(_create_context_task(ancestors[0], task.hop))
        statuses = [*ancestors, *descendants]
        reply_counts = Counter(status["in_reply_to_id"] for status in statuses)
        for status in statuses:
            page.tasks += self._create_post_tasks(status, task.hop + 1, reply_counts[status["id"]])
        return page

    def _fetch_list(self, task: CrawlTask) -> Page:
        path, item_type = _PAGINATED_ENDPOINTS[task.kind]
        limit = POSTS_PER_PAGE if item_type == "statuses" else ACCOUNTS_PER_PAGE
        parameters = {"limit": limit, **httpx.QueryParams(task.cursor or "")}
        response = self.client.get_json("/api/v1/" + path.format(task.target), parameters)
        if not isinstance(response.body, list):
            raise TypeError(f"Expected a JSON array, got {type(response.body).__name__}.")
        page = _create_page({item_type: response.body}, response.url)
        # Only the query string of the next URL is used, so that it cannot select another host.
        page.cursor = response.next_url and response.next_url.partition("?")[2]
        if item_type == "accounts":
            page.metadata = {"lists": task.kind, "subject": task.subject}
        for item in page.body[item_type]:
            if task.kind in ("following", "followers"):
                page.tasks += self._create_account_tasks(item, task.hop + 1)
            elif task.kind == "quotes":
                page.tasks += self._create_post_tasks(item, task.hop + 1, fetched_reply_count=0)
        return page

    def _look_up_account(self, handle: str) -> tuple[JsonObject, str]:
        """Return the account with `handle`, and the URL of the request."""
        if "@" not in handle and not self._is_target_local:
            handle = f"{handle}@{self._origin_url.host}"
        try:
            response = self.client.get_json("/api/v1/accounts/lookup", {"acct": handle})
        except RequestRejectedError:
            # The lookup may require a token, and covers only accounts that the server has cached.
            # Search also returns partial matches, so the handle is compared.
            return self._resolve_by_search(
                handle, "accounts", lambda account: account["acct"].lower() == handle.lower()
            )
        return response.body, response.url

    def _resolve_by_search(
        self, query: str, item_type: str, predicate: Callable[[JsonObject], bool] = bool
    ) -> tuple[JsonObject, str]:
        """Return the first search result that satisfies `predicate`, and the URL of the request."""
        resolve = "true" if self.client.token else None
        response = self.client.get_json(
            "/api/v2/search", {"q": query, "type": item_type, "resolve": resolve}
        )
        for item in filter(predicate, response.body[item_type]):
            return item, response.url
        message = f"{self.client.base_url.host} cannot find {query}."
        raise RequestRejectedError(message, HTTPStatus.NOT_FOUND)

    def _create_account_tasks(self, account: JsonObject, hop: int) -> list[CrawlTask]:
        return create_account_tasks(
            account["id"],
            hop,
            self._options.hops,
            subject=get_account_id(account),
            has_public_follows=not account.get("hide_collections"),
        )

    def _create_post_tasks(
        self, status: JsonObject, hop: int, fetched_reply_count: float
    ) -> list[CrawlTask]:
        """Return tasks for the missing replies, the boosts and the quotes of `status`.

        The replies to an excluded post have other authors, so only they are still requested.
        """
        tasks = []
        if status.get("replies_count", 0) > fetched_reply_count:
            tasks.append(CrawlTask("replies", status["id"], hop))
        if _get_exclusion_key(status):
            return tasks
        if status.get("reblogs_count"):
            tasks.append(CrawlTask("reblogged_by", status["id"], hop, status["uri"]))
        if status.get("quotes_count") and self.client.token:
            tasks.append(CrawlTask("quotes", status["id"], hop))
        return tasks


def _parse_target(options: CollectOptions) -> tuple[str | None, str]:
    """Return the server in `post` or `user`, if any, and the post id or the handle."""
    if options.post:
        match = _POST_URL_PATTERN.fullmatch(options.post.strip())
        if not match:
            raise InputError("`post` must be a URL like https://SERVER/@NAME/ID.")
        return match[1], match[2]
    user = (options.user or "").strip()
    if match := _PROFILE_URL_PATTERN.fullmatch(user):
        return match[1], match[2]
    handle, _, server = user.lstrip("@").partition("@")
    return server or None, handle


def _create_context_task(status: JsonObject, hop: int) -> CrawlTask:
    return CrawlTask("ancestors" if status.get("in_reply_to_id") else "replies", status["id"], hop)


def _create_page(body: JsonObject, url: str) -> Page:
    return create_filtered_page(body, url, _get_exclusion_key)


def _get_exclusion_key(node: JsonObject) -> str | None:
    """Return a key for an account that opted out of indexing, its posts, and non-public posts."""
    if "acct" in node:
        # A null `discoverable` means false. A server without a setting omits its key.
        is_indexable = node.get("indexable") is not False and not node.get("noindex")
        is_allowed = is_indexable and node.get("discoverable", True)
        return None if is_allowed else f"account {get_account_id(node)}"
    if "visibility" not in node:
        return None
    post_key = None if node["visibility"] == "public" else f"post {node['uri']}"
    # A boost is excluded with its original, without which it would be read as an empty post.
    return (
        _get_exclusion_key(node["account"])
        or post_key
        or _get_exclusion_key(node.get("reblog") or {})
    )
