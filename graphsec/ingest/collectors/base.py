"""The interface between the crawler and a platform's collector, and helpers for collectors."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self

from graphsec.errors import InputError
from graphsec.ingest.collectors.http_client import ApiClient

type JsonObject = dict[str, Any]


@dataclass(frozen=True)
class CrawlTask:
    """One request. Tasks run in order of `hop`, and at most one for each `key`.

    Checkpoints store the fields in this order, and `key`. A change to either, or to a collector's
    `kind` values, breaks the resumption of stored collections.

    Attributes:
        kind: Selects the endpoint.
        target: The API's id of the account or post, or the search query.
        hop: The distance from the initial task.
        subject: The target's global id, where the response does not include it.
        cursor: The pagination cursor, or None for the first page.
        page: The page number, from 1.
    """

    kind: str
    target: str
    hop: int = 0
    subject: str = ""
    cursor: str | None = None
    page: int = 1

    @property
    def key(self) -> str:
        return f"{self.kind} {self.target} {self.cursor or ''}"

    def advance_page(self, cursor: str) -> Self:
        """Return the task for the next page, which starts at `cursor`."""
        return replace(self, cursor=cursor, page=self.page + 1)


@dataclass
class Page:
    """The result of one task.

    Attributes:
        body: The response body, without the excluded accounts and posts.
        url: The request's URL.
        cursor: The cursor of the next page, if there is one.
        tasks: The follow-up tasks.
        excluded_keys: "account <id>" or "post <id>" for each object removed from `body`.
        metadata: Fields that are saved with `body`, for the format's reader.
    """

    body: JsonObject
    url: str
    cursor: str | None = None
    tasks: list[CrawlTask] = field(default_factory=list)
    excluded_keys: set[str] = field(default_factory=set)
    metadata: dict[str, str] = field(default_factory=dict)


class Collector(Protocol):
    """Translates tasks to one platform's API."""

    client: ApiClient

    def create_initial_task(self) -> CrawlTask: ...

    def fetch_page(self, task: CrawlTask) -> Page: ...


class OptOutError(InputError):
    """The account from which a collection starts has opted out."""

    def __init__(self, handle: str) -> None:
        super().__init__(handle)
        self.handle = handle

    def __str__(self) -> str:
        return f"{self.handle} has opted out of being collected, so nothing was saved."


def create_account_tasks(
    account_id: str, hop: int, max_hops: int, subject: str = "", has_public_follows: bool = True
) -> list[CrawlTask]:
    """Return the tasks for an account's posts and, if `hop` < `max_hops`, for its follow lists."""
    should_expand = has_public_follows and hop < max_hops
    kinds = ["posts", "following", "followers"] if should_expand else ["posts"]
    return [CrawlTask(kind, account_id, hop, subject) for kind in kinds]


def create_filtered_page(
    body: Any, url: str, get_exclusion_key: Callable[[JsonObject], str | None]
) -> Page:
    """Return a page with a copy of `body`, without each object that has an exclusion key.

    Objects are removed at any depth. If `body` itself is excluded, the page's body is empty.
    """
    excluded_keys: set[str] = set()

    def filter_value(value: Any) -> Any:
        if isinstance(value, list):
            return [item for item in map(filter_value, value) if item is not None]
        if not isinstance(value, dict):
            return value
        if exclusion_key := get_exclusion_key(value):
            excluded_keys.add(exclusion_key)
            return None
        members = {name: filter_value(item) for name, item in value.items()}
        return {
            name: item for name, item in members.items() if item is not None or value[name] is None
        }

    return Page(filter_value(body) or {}, url, excluded_keys=excluded_keys)
