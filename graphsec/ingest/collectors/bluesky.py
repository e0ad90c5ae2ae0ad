"""Collect from Bluesky's XRPC API. Only search requires authentication."""

import os
import re
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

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
    ApiResponse,
    PlatformError,
    RequestRejectedError,
    parse_base_url,
    read_secret,
)
from graphsec.ingest.sources.formats.bluesky import POST_COLLECTION
from graphsec.ingest.sources.formats.common import get_nested
from graphsec.options.collectors import CollectOptions

PUBLIC_SERVER = "public.api.bsky.app"
AUTHENTICATED_SERVER = "bsky.social"
PAGE_SIZE = 100
MAX_THREAD_DEPTH = 30  # per request; a deeper response would exceed the parser's nesting limit
OPT_OUT_LABEL = "!no-unauthenticated"

_POST_URL_PATTERN = re.compile(
    rf"(?:https?://[^/]+/profile/([^/]+)/post|at://([^/]+)/{re.escape(POST_COLLECTION)})/([\w.~:-]+)"
)
# Task kind -> (XRPC method, parameter for the target, key of the items in the response).
_PAGINATED_ENDPOINTS = {
    "search": ("feed.searchPosts", "q", "posts"),
    "posts": ("feed.getAuthorFeed", "actor", "feed"),
    "following": ("graph.getFollows", "actor", "follows"),
    "followers": ("graph.getFollowers", "actor", "followers"),
    "reposts": ("feed.getRepostedBy", "uri", "repostedBy"),
    "quotes": ("feed.getQuotes", "uri", "posts"),
}


class BlueskyCollector:
    """The `Collector` for Bluesky. It logs in if the environment has a handle and a password."""

    def __init__(self, options: CollectOptions, http_client: httpx.Client, budget: Budget) -> None:
        self._options = options
        self._handle = os.environ.get("BLUESKY_HANDLE", "").strip().lstrip("@")
        self._password = read_secret("BLUESKY_APP_PASSWORD")
        if bool(self._handle) != bool(self._password):
            raise InputError("To log in, set both BLUESKY_HANDLE and BLUESKY_APP_PASSWORD.")
        default_server = AUTHENTICATED_SERVER if self._password else PUBLIC_SERVER
        base_url = parse_base_url(os.environ.get("BLUESKY_SERVER") or default_server)
        self.client = ApiClient(http_client, base_url, budget)

    def create_initial_task(self) -> CrawlTask:
        if self._options.search:
            return CrawlTask("search", self._options.search)
        if self._options.user:
            return CrawlTask("profile", self._options.user.split("/profile/")[-1].strip("@/ "))
        match = _POST_URL_PATTERN.match((self._options.post or "").strip())
        if not match:
            raise InputError("`post` must be a URL like https://bsky.app/profile/HANDLE/post/ID.")
        # The server resolves a handle within a URI.
        return CrawlTask("first post", f"at://{match[1] or match[2]}/{POST_COLLECTION}/{match[3]}")

    def fetch_page(self, task: CrawlTask) -> Page:
        if task.kind == "profile":
            return self._fetch_profile(task)
        if task.kind in _PAGINATED_ENDPOINTS:
            return self._fetch_list(task)
        return self._fetch_thread(task)

    def _fetch_profile(self, task: CrawlTask) -> Page:
        page = _create_page(self._call_method("actor.getProfile", {"actor": task.target}))
        if not page.body:
            raise OptOutError(task.target)
        page.tasks = create_account_tasks(page.body["did"], 0, self._options.hops)
        return page

    def _fetch_list(self, task: CrawlTask) -> Page:
        method, target_parameter, items_key = _PAGINATED_ENDPOINTS[task.kind]
        parameters = {target_parameter: task.target, "limit": PAGE_SIZE, "cursor": task.cursor}
        try:
            page = _create_page(self._call_method(method, parameters))
        except RequestRejectedError as error:
            is_denied = error.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
            if task.kind == "search" and is_denied and not self._password:
                raise PlatformError(
                    "Bluesky rejects this search without a login; "
                    "set BLUESKY_HANDLE and BLUESKY_APP_PASSWORD."
                ) from None
            raise
        page.cursor = page.body.get("cursor")
        for item in page.body[items_key]:
            if task.kind in ("following", "followers"):
                page.tasks += create_account_tasks(item["did"], task.hop + 1, self._options.hops)
            elif task.kind == "quotes":
                page.tasks += _create_post_tasks(item, task.hop + 1, are_replies_fetched=False)
        return page

    def _fetch_thread(self, task: CrawlTask) -> Page:
        # The initial post's ancestors are requested too, in case the root has been deleted.
        height = MAX_THREAD_DEPTH if task.kind == "first post" else 0
        parameters = {"uri": task.target, "depth": MAX_THREAD_DEPTH, "parentHeight": height}
        response = self._call_method("feed.getPostThread", parameters)
        page, thread = _create_page(response), response.body["thread"]
        for node in _iter_thread_nodes(thread):
            post = node["post"]
            # A node has all of its replies, or none if it is at the server's depth limit.
            are_replies_fetched = node is thread or bool(node.get("replies"))
            # The replies to an excluded post have other authors, so only they are still requested.
            page.tasks += [
                post_task
                for post_task in _create_post_tasks(post, task.hop + 1, are_replies_fetched)
                if post_task.kind == "thread" or not _get_exclusion_key(post)
            ]
        root_uri = get_nested(thread, "post", "record", "reply", "root", "uri")
        if root_uri and task.kind == "first post":
            page.tasks.append(CrawlTask("thread", root_uri, task.hop))
        return page

    def _call_method(self, method: str, parameters: dict[str, Any]) -> ApiResponse:
        """Call an XRPC method. Log in first if necessary, and again if the token has expired."""
        path = f"/xrpc/app.bsky.{method}"
        if self._password and not self.client.token:
            self._create_session(self._password)
        try:
            return self.client.get_json(path, parameters)
        except RequestRejectedError as error:
            if not (self._password and error.code == "ExpiredToken"):
                raise
        self._create_session(self._password)
        return self.client.get_json(path, parameters)

    def _create_session(self, password: str) -> None:
        self.client.token = None
        path = "/xrpc/com.atproto.server.createSession"
        credentials = {"identifier": self._handle, "password": password}
        try:
            response = self.client.post_credentials(path, credentials)
        except RequestRejectedError as error:
            raise PlatformError(f"The Bluesky login failed: {error}") from None
        self.client.token = response.body["accessJwt"]


def _create_page(response: ApiResponse) -> Page:
    return create_filtered_page(response.body, response.url, _get_exclusion_key)


def _get_exclusion_key(node: JsonObject) -> str | None:
    """Return a key if `node`, or its author, reposter or creator, has the opt-out label."""
    for profile in (node, node.get("author"), node.get("by"), node.get("creator")):
        if isinstance(profile, dict) and "did" in profile and _has_opt_out_label(profile):
            return f"account {profile['did']}"
    return f"post {node['uri']}" if "author" in node and _has_opt_out_label(node) else None


def _has_opt_out_label(node: JsonObject) -> bool:
    labels = node.get("labels", ())
    return any(label["val"] == OPT_OUT_LABEL and not label.get("neg") for label in labels)


def _iter_thread_nodes(thread: JsonObject) -> Iterator[JsonObject]:
    """Yield `thread` and its descendants depth first, except blocked and deleted posts."""
    stack = [thread]
    while stack:
        node = stack.pop()
        stack += node.get("replies") or ()
        if "post" in node:
            yield node


def _create_post_tasks(post: JsonObject, hop: int, are_replies_fetched: bool) -> list[CrawlTask]:
    """Return tasks for the replies, reposts and quotes of `post`, where it has any."""
    counts = {
        "thread": 0 if are_replies_fetched else post.get("replyCount"),
        "reposts": post.get("repostCount"),
        "quotes": post.get("quoteCount"),
    }
    return [CrawlTask(kind, post["uri"], hop) for kind, count in counts.items() if count]
