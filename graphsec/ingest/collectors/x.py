"""Collect from X's API v2, which bills for each post and account that it returns.

Each page size is chosen so that the response's maximum cost fits in the remaining budget.
"""

import os
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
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
from graphsec.ingest.collectors.budget import MILLS_PER_DOLLAR, Budget
from graphsec.ingest.collectors.http_client import (
    ApiClient,
    ApiResponse,
    RequestRejectedError,
    parse_base_url,
    read_secret,
)
from graphsec.ingest.sources.formats.common import get_nested
from graphsec.ingest.sources.formats.x import decode_snowflake_time
from graphsec.ingest.sources.formats.x_v2 import (
    get_data_items,
    get_included_posts,
    get_references,
    get_repost_count,
)
from graphsec.options.collectors import CollectOptions

DEFAULT_SERVER = "api.x.com"
POST_COST_MILLS = 5
USER_COST_MILLS = 10
# A post's expansions may add its author, its parent and the post that it quotes.
MAX_EXPANDED_POST_COST_MILLS = 3 * POST_COST_MILLS + USER_COST_MILLS
ARCHIVE_START = datetime(2006, 3, 21, tzinfo=UTC)
RECENT_SEARCH_WINDOW = timedelta(days=6, hours=23)  # 7 days, less a margin for pagination

_USER_FIELDS = {
    "user.fields": "created_at,description,entities,location,protected,public_metrics,url,verified"
}
_POST_FIELDS = _USER_FIELDS | {
    "tweet.fields": "attachments,author_id,conversation_id,created_at,entities,geo,note_tweet,"
    "public_metrics,referenced_tweets",
    "expansions": "author_id,referenced_tweets.id,attachments.media_keys,geo.place_id",
    "media.fields": "alt_text,preview_image_url,url",
    "place.fields": "full_name",
}
_POST_URL_PATTERN = re.compile(r"(?:https?://[^/]+/.*status(?:es)?/)?(\d{1,19})(?:[/?#].*)?")
_HANDLE_PATTERN = re.compile(r"(?:https?://[^/]+/|@)?(\w{1,15})(?:[/?#].*)?")


@dataclass(frozen=True)
class _Endpoint:
    """An API path. The page sizes are 0 for an endpoint that returns a single object."""

    path: str
    min_page_size: int = 0
    max_page_size: int = 0
    returns_users: bool = False


_ENDPOINTS = {
    "first account": _Endpoint("users/by/username/{}", returns_users=True),
    "first post": _Endpoint("tweets/{}"),
    "root": _Endpoint("tweets/{}"),
    "search": _Endpoint("tweets/search/recent", 10, 100),
    "thread": _Endpoint("tweets/search/recent", 10, 100),
    "old thread": _Endpoint("tweets/search/all", 10, 500),
    "posts": _Endpoint("users/{}/tweets", 5, 100),
    "following": _Endpoint("users/{}/following", 1, 1000, returns_users=True),
    "followers": _Endpoint("users/{}/followers", 1, 1000, returns_users=True),
    "reposts": _Endpoint("tweets/{}/retweets", 1, 100),
    "quotes": _Endpoint("tweets/{}/quote_tweets", 10, 100),
}


class XCollector:
    """The `Collector` for X. It excludes protected accounts and their posts."""

    def __init__(self, options: CollectOptions, http_client: httpx.Client, budget: Budget) -> None:
        self._options = options
        base_url = parse_base_url(os.environ.get("X_SERVER") or DEFAULT_SERVER)
        self.client = ApiClient(http_client, base_url, budget)
        self.client.token = read_secret("X_BEARER_TOKEN")
        if not self.client.token:
            raise InputError("Set X_BEARER_TOKEN to the bearer token of your app on X.")

    def create_initial_task(self) -> CrawlTask:
        if self._options.search:
            required_mills = _ENDPOINTS["search"].min_page_size * MAX_EXPANDED_POST_COST_MILLS
            if self.client.budget.max_mills < required_mills:
                raise InputError(
                    f"X's smallest page can cost ${required_mills / MILLS_PER_DOLLAR}, so "
                    f"`budget` must be at least that, got {self._options.budget}."
                )
            return CrawlTask("search", self._options.search)
        if match := _HANDLE_PATTERN.fullmatch((self._options.user or "").strip()):
            return CrawlTask("first account", match[1])
        if match := _POST_URL_PATTERN.fullmatch((self._options.post or "").strip()):
            return CrawlTask("first post", match[1])
        raise InputError(
            "On X, `user` must be @HANDLE, and `post` a URL like https://x.com/NAME/status/ID."
        )

    def fetch_page(self, task: CrawlTask) -> Page:
        endpoint = _ENDPOINTS[task.kind]
        response = self._fetch_within_budget(task, endpoint)
        users = _get_users(response.body, endpoint)
        protected_ids = {user["id"] for user in users if user.get("protected")}

        def get_exclusion_key(node: JsonObject) -> str | None:
            account_id = node["id"] if "protected" in node else node.get("author_id")
            return f"account {account_id}" if account_id in protected_ids else None

        page = create_filtered_page(response.body, response.url, get_exclusion_key)
        page.cursor = get_nested(response.body, "meta", "next_token")
        if task.kind == "first account" and protected_ids:
            raise OptOutError(task.target)
        for item in get_data_items(page.body):
            if endpoint.returns_users:
                hop = 0 if task.kind == "first account" else task.hop + 1
                page.tasks += create_account_tasks(item["id"], hop, self._options.hops)
            elif self._options.post:
                page.tasks += _create_post_tasks(item, task)
        return page

    def _fetch_within_budget(self, task: CrawlTask, endpoint: _Endpoint) -> ApiResponse:
        """Request the largest affordable page, and refund the unused part of its maximum cost."""
        budget = self.client.budget
        item_mills = USER_COST_MILLS if endpoint.returns_users else MAX_EXPANDED_POST_COST_MILLS
        affordable_count = budget.remaining_mills // item_mills
        page_size = max(endpoint.min_page_size, min(endpoint.max_page_size, affordable_count))
        parameters = {
            **(_USER_FIELDS if endpoint.returns_users else _POST_FIELDS),
            **_build_search_parameters(task),
            "max_results": page_size or None,
            "pagination_token": task.cursor,
        }
        max_cost_mills = max(page_size, 1) * item_mills
        path = "/2/" + endpoint.path.format(task.target)
        response = self.client.get_json(path, parameters, max_cost_mills)
        budget.refund_mills(max_cost_mills - _compute_cost_mills(response.body, endpoint))
        # Deleted and suspended content gets status 200, with `errors` instead of `data`.
        if "data" not in response.body and "meta" not in response.body:
            title = str(response.body["errors"][0].get("title"))[:80]
            message = f"{task.target} is unavailable on X ({title!r})."
            raise RequestRejectedError(message, HTTPStatus.NOT_FOUND)
        return response


def _compute_cost_mills(body: JsonObject, endpoint: _Endpoint) -> int:
    post_count = len(get_included_posts(body))
    if not endpoint.returns_users:
        post_count += len(get_data_items(body))
    return post_count * POST_COST_MILLS + len(_get_users(body, endpoint)) * USER_COST_MILLS


def _get_users(body: JsonObject, endpoint: _Endpoint) -> list[JsonObject]:
    users = (
        get_data_items(body) if endpoint.returns_users else get_nested(body, "includes", "users")
    )
    return users or []


def _get_creation_time(post_id: str) -> datetime:
    """Return the time in a Snowflake id, or `ARCHIVE_START` for an older id."""
    milliseconds = decode_snowflake_time(post_id)
    return datetime.fromtimestamp(milliseconds // 1000, UTC) if milliseconds else ARCHIVE_START


def _build_search_parameters(task: CrawlTask) -> dict[str, str]:
    if task.kind == "search":
        return {"query": task.target}
    parameters = {"query": f"conversation_id:{task.target}"}
    if task.kind == "old thread":  # without `start_time`, full-archive search covers 30 days
        return parameters | {"start_time": f"{_get_creation_time(task.target):%Y-%m-%dT%H:%M:%SZ}"}
    return parameters if task.kind == "thread" else {}


def _create_thread_task(root_id: str, hop: int) -> CrawlTask:
    is_recent = datetime.now(UTC) - _get_creation_time(root_id) < RECENT_SEARCH_WINDOW
    return CrawlTask("thread" if is_recent else "old thread", root_id, hop)


def _create_post_tasks(post: JsonObject, task: CrawlTask) -> list[CrawlTask]:
    """Return tasks for the thread, reposts and quotes of `post`, which `task` returned."""
    hop, metrics = task.hop + 1, post.get("public_metrics") or {}
    if original := get_references(post).get("retweeted"):
        # A retweet has no descendants; its metrics are those of the original.
        return [CrawlTask("first post", original["id"])] if task.kind == "first post" else []
    root_id = post.get("conversation_id") or post["id"]
    tasks = []
    if task.kind == "first post" and root_id != post["id"]:
        tasks += [CrawlTask("root", root_id), _create_thread_task(root_id, hop)]
    if root_id == post["id"] and metrics.get("reply_count"):
        tasks.append(_create_thread_task(root_id, hop))
    if get_repost_count(post):
        tasks.append(CrawlTask("reposts", post["id"], hop))
    if metrics.get("quote_count"):
        tasks.append(CrawlTask("quotes", post["id"], hop))
    return tasks
