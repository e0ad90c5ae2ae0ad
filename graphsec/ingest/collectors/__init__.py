"""Collect from the official APIs of Bluesky, Mastodon and X, into files that the loader reads."""

from graphsec.ingest.collectors.crawler import Collection, CollectionAbortedError
from graphsec.ingest.collectors.http_client import PlatformError
from graphsec.ingest.collectors.pipeline import collect_and_load, collect_responses

__all__ = [
    "Collection",
    "CollectionAbortedError",
    "PlatformError",
    "collect_and_load",
    "collect_responses",
]
