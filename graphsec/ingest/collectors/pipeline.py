"""Run one collection: create its collector, lock and open its checkpoint, crawl, and load."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import httpx
from filelock import FileLock, Timeout

from graphsec.errors import InputError
from graphsec.ingest.collectors.base import Collector
from graphsec.ingest.collectors.bluesky import BlueskyCollector
from graphsec.ingest.collectors.budget import Budget, convert_to_mills
from graphsec.ingest.collectors.checkpoint import Checkpoint, get_checkpoint_name
from graphsec.ingest.collectors.crawler import Collection, CollectionAbortedError, Crawler
from graphsec.ingest.collectors.http_client import create_http_client
from graphsec.ingest.collectors.mastodon import MastodonCollector
from graphsec.ingest.collectors.x import XCollector
from graphsec.ingest.loading import load_sources
from graphsec.options.collectors import CollectOptions, Platform
from graphsec.options.loading import LoadOptions
from graphsec.progress import log_message
from graphsec.store import Store

_COLLECTOR_CLASSES: dict[Platform, Callable[[CollectOptions, httpx.Client, Budget], Collector]] = {
    Platform.BLUESKY: BlueskyCollector,
    Platform.MASTODON: MastodonCollector,
    Platform.X: XCollector,
}


def collect_and_load(store: Store, options: CollectOptions) -> Collection:
    """Collect into the workspace, and load the saved responses even if the collection aborts."""
    try:
        collection = collect_responses(options, store.directory / "collected")
    except CollectionAbortedError as error:
        _load_responses(store, error.file)
        raise
    if collection.file:
        _load_responses(store, collection.file)
    return collection


def collect_responses(options: CollectOptions, output_directory: Path) -> Collection:
    """Save API responses in `output_directory`, resuming from a matching checkpoint there."""
    budget = Budget(options.requests, convert_to_mills(options.budget or 0))
    with create_http_client() as http_client:
        collector = _COLLECTOR_CLASSES[options.platform](options, http_client, budget)
        initial_task = collector.create_initial_task()
        path = output_directory / get_checkpoint_name(options, collector.client.base_url)
        output_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with FileLock(path.with_suffix(".lock"), timeout=0):
                if options.restart:
                    path.unlink(missing_ok=True)
                with closing(Checkpoint(path, initial_task)) as checkpoint:
                    return Crawler(options, collector, checkpoint).run_tasks(initial_task)
        except Timeout:
            raise InputError("The same collection is already running in this workspace.") from None


def _load_responses(store: Store, response_file: Path) -> None:
    log_message(str(load_sources(store, [response_file], LoadOptions())))
