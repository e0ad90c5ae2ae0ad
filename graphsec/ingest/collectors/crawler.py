"""Run a collector's tasks breadth first, until the queue is empty or the budget is exhausted."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path

import httpx

from graphsec import progress
from graphsec.ingest.collectors.base import Collector, CrawlTask, Page
from graphsec.ingest.collectors.budget import MILLS_PER_DOLLAR, BudgetExceededError
from graphsec.ingest.collectors.checkpoint import Checkpoint
from graphsec.ingest.collectors.http_client import (
    PlatformError,
    RequestRejectedError,
    TransientError,
)
from graphsec.ingest.sources.formats.common import COLLECTOR_METADATA_KEY
from graphsec.options.collectors import CollectOptions

MAX_CONSECUTIVE_FAILURES = 3
MAX_LOGGED_FAILURES = 3

_FATAL_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED)
# What a collector raises when a response does not have the documented structure.
_MALFORMED_RESPONSE_ERRORS = (
    KeyError,
    TypeError,
    AttributeError,
    IndexError,
    RecursionError,
    httpx.InvalidURL,
)


class CollectionAbortedError(PlatformError):
    """A platform failed after some responses had been saved in `file`."""

    def __init__(self, cause: PlatformError, file: Path) -> None:
        super().__init__(f"{cause} The saved responses are kept; run it again to resume.")
        self.file = file


@dataclass(frozen=True, repr=False)
class Collection:
    """The result of one `Graph.collect` call. The counts exclude earlier calls that it resumed.

    Attributes:
        file: The JSON Lines file of responses, or None if none was saved.
        requests: The number of requests made.
        cost: The cost in US dollars, at the published prices.
        accounts_left_out: The number of accounts excluded because they opted out.
        posts_left_out: The number of posts excluded because they are not public.
        unavailable: The number of requests for deleted, blocked or hidden content.
        failed: The number of requests without a usable response. The next call retries them.
        remaining: The number of pending requests.
        stopped_by: "requests" or "budget" if the limit of that option was reached, or else None.
    """

    file: Path | None
    requests: int
    cost: float
    accounts_left_out: int
    posts_left_out: int
    unavailable: int
    failed: int
    remaining: int
    stopped_by: str | None

    @property
    def finished(self) -> bool:
        return not self.remaining

    def __repr__(self) -> str:
        status = "finished" if self.finished else f"{self.remaining:,} pending"
        destination = self.file.name if self.file else "nothing saved"
        return f"<Collection: {self.requests:,} requests, {status}, {destination}>"

    def __str__(self) -> str:
        cost = f", costing up to ${self.cost:.3f}" if self.cost else ""
        counts = {
            "accounts opted out, and were excluded": self.accounts_left_out,
            "posts were not public, and were excluded": self.posts_left_out,
            "requests were rejected, such as for deleted or hidden content": self.unavailable,
            "requests got no usable response": self.failed,
        }
        lines = [f"Made {self.requests:,} requests{cost}."]
        lines += [f"{count:,} {description}." for description, count in counts.items() if count]
        if self.stopped_by:
            lines.append(f"Stopped at the `{self.stopped_by}` limit.")
        if self.remaining:
            lines.append(f"At least {self.remaining:,} requests remain; run it again to resume.")
        lines.append(f"The responses are in {self.file}." if self.file else "Nothing was saved.")
        return "\n".join(lines)


class Crawler:
    """Takes tasks from a checkpoint, runs them on a collector, and commits the results."""

    def __init__(
        self, options: CollectOptions, collector: Collector, checkpoint: Checkpoint
    ) -> None:
        self._options = options
        self._collector = collector
        self._checkpoint = checkpoint
        self._counts: Counter[str] = Counter()
        self._consecutive_failures = 0

    def run_tasks(self, initial_task: CrawlTask) -> Collection:
        """Run the pending tasks. A failure of `initial_task` is fatal; most others are counted."""
        checkpoint, budget = self._checkpoint, self._collector.client.budget
        if checkpoint.is_resumed:
            progress.log_message(
                "Resuming an unfinished collection; `restart=True` starts a new one instead."
            )
        stopped_by = None
        try:
            with progress.show_progress(f"Collecting from {self._options.platform}") as advance:
                while task := checkpoint.get_next_task():
                    self._run_task(task, is_initial=task == initial_task)
                    advance(1)
        except BudgetExceededError as error:
            stopped_by = error.option_name
        except PlatformError as error:
            if not checkpoint.committed_size:
                raise
            raise CollectionAbortedError(error, checkpoint.response_file) from None
        return Collection(
            file=checkpoint.response_file if checkpoint.committed_size else None,
            requests=budget.request_count,
            cost=budget.spent_mills / MILLS_PER_DOLLAR,
            accounts_left_out=self._counts["account"],
            posts_left_out=self._counts["post"],
            unavailable=self._counts["unavailable"],
            failed=self._counts["failed"],
            remaining=checkpoint.count_pending_tasks(),
            stopped_by=stopped_by,
        )

    def _run_task(self, task: CrawlTask, is_initial: bool) -> None:
        try:
            page = self._fetch_page(task)
        except RequestRejectedError as error:
            if is_initial or error.status in _FATAL_STATUSES:
                raise
            self._record_failure("unavailable", task, error)
            self._checkpoint.complete_task(task)
        except TransientError as error:
            self._consecutive_failures += 1
            if is_initial or self._consecutive_failures == MAX_CONSECUTIVE_FAILURES:
                raise
            self._record_failure("failed", task, error)
            self._checkpoint.postpone_task(task)
        else:
            self._consecutive_failures = 0
            self._save_page(task, page)

    def _record_failure(self, outcome: str, task: CrawlTask, error: PlatformError) -> None:
        self._counts[outcome] += 1
        if self._counts[outcome] <= MAX_LOGGED_FAILURES:
            message = f"Skipping {task.kind} of {task.target}: {error}"
            progress.log_message(progress.replace_control_characters(message))

    def _fetch_page(self, task: CrawlTask) -> Page:
        try:
            return self._collector.fetch_page(task)
        except _MALFORMED_RESPONSE_ERRORS as error:
            host = self._collector.client.base_url.host
            raise TransientError(f"{host} sent a response with an unexpected structure.") from error

    def _save_page(self, task: CrawlTask, page: Page) -> None:
        for key in page.excluded_keys:
            # The prefix is part of the stored format of checkpoints.
            self._counts[key.split()[0]] += self._checkpoint.visited.add_key(f"left out {key}")
        # An empty page may have a cursor. The visited set ends a cycle of cursors.
        if page.cursor and task.page != self._options.pages:
            page.tasks.append(task.advance_page(page.cursor))
        metadata = {
            "platform": self._options.platform.value,
            "url": page.url,
            "retrieved_at": datetime.now(UTC).isoformat(),
            **page.metadata,
        }
        self._checkpoint.complete_task(
            task, {COLLECTOR_METADATA_KEY: metadata, **page.body}, page.tasks
        )
