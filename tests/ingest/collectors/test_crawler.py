"""The platform-independent behaviour of the collectors, tested against the Bluesky mock."""

import json
import sqlite3
import time
from datetime import UTC, datetime

import pytest
from rbloom import Bloom

from graphsec import InputError
from graphsec.ingest.collectors import CollectionAbortedError, PlatformError
from graphsec.ingest.collectors.checkpoint import Checkpoint, VisitedSet
from graphsec.ingest.collectors.http_client import parse_base_url
from tests.ingest.collectors import test_bluesky

USER_CRAWL = {"user": "a.example", "hops": 2}
SERVICE_UNAVAILABLE = 503, b"", {}


@pytest.fixture(autouse=True)
def _install_handler(server):
    server.handler = test_bluesky.handle_request


def read_urls(file):
    return [json.loads(line)["__graphsec"]["url"] for line in file.read_text().splitlines()]


@pytest.mark.parametrize("header", ["RateLimit-Reset", "x-rate-limit-reset", "X-RateLimit-Reset"])
def test_throttled_request_is_retried_after_the_reset_time(
    run_collection, server, sleep_durations, header
):
    reset = int(time.time()) + 600
    formatted_reset = datetime.fromtimestamp(reset, UTC).isoformat() if header[0] == "X" else reset
    server.faults[2] = 429, {}, {header: formatted_reset}
    collection = run_collection("bluesky", search="flood")
    assert (collection.finished, collection.requests) == (True, 6)
    assert max(sleep_durations) == pytest.approx(600, abs=60)


def test_exhausted_rate_limit_delays_the_next_request(run_collection, server, sleep_durations):
    headers = {"RateLimit-Remaining": 0, "RateLimit-Reset": int(time.time()) + 600}
    server.faults[1] = 200, {"posts": [], "cursor": "2"}, headers
    run_collection("bluesky", search="flood")
    assert sleep_durations == [pytest.approx(600, abs=60)]


def test_rate_limit_delay_over_the_maximum_aborts(run_collection, server):
    server.faults[2] = 429, {}, {"Retry-After": 86400}
    with pytest.raises(CollectionAbortedError, match=r"24\.0 hours"):
        run_collection("bluesky", search="flood")


@pytest.mark.parametrize(
    "fault", [SERVICE_UNAVAILABLE, (200, b'{"posts": [{"ur', {}), "disconnect"]
)
def test_transient_fault_is_retried(run_collection, server, fault):
    server.faults = {2: fault, 3: fault}
    collection = run_collection("bluesky", search="flood")
    assert (len(read_urls(collection.file)), collection.failed) == (5, 0)


def test_pagination_continues_past_empty_pages_and_stops_at_a_repeated_cursor(
    run_collection, server
):
    server.handler = lambda request: {
        "posts": [],
        "cursor": "b" if request.params.get("cursor") else "a",
    }
    collection = run_collection("bluesky", search="flood")
    assert (collection.requests, collection.finished) == (3, True)


def test_pages_option_limits_each_list(run_collection):
    assert run_collection("bluesky", search="flood", pages=2).requests == 2


def test_rejected_task_is_skipped_and_failed_task_is_postponed(run_collection, server):
    expected = read_urls(run_collection("bluesky", **USER_CRAWL).file)
    server.requests.clear()
    server.faults = {2: (400, {"error": "BlockedActor"}, {}), 3: {"unexpected": 1}}
    first = run_collection("bluesky", **USER_CRAWL)
    assert (first.unavailable, first.failed, first.remaining) == (1, 1, 1)
    second = run_collection("bluesky", **USER_CRAWL)
    assert second.finished
    assert set(read_urls(second.file)) == {
        url for url in expected if "Feed?actor=did%3Aplc%3Aa" not in url
    }


def test_consecutive_failures_abort_a_resumable_collection(run_collection, server):
    server.faults = dict.fromkeys(range(2, 17), SERVICE_UNAVAILABLE)
    with pytest.raises(CollectionAbortedError, match="503") as aborted:
        run_collection("bluesky", **USER_CRAWL)
    resumed = run_collection("bluesky", **USER_CRAWL)
    assert (resumed.file, resumed.finished) == (aborted.value.file, True)


def test_resumed_runs_equal_one_run_without_duplicate_requests(run_collection, server):
    expected = run_collection("bluesky", **USER_CRAWL)
    partial_runs = [run_collection("bluesky", requests=4, **USER_CRAWL)]
    assert (partial_runs[0].requests, partial_runs[0].stopped_by) == (4, "requests")
    while not partial_runs[-1].finished:
        partial_runs.append(run_collection("bluesky", requests=4, **USER_CRAWL))
    assert partial_runs[-1].file != expected.file
    assert read_urls(partial_runs[-1].file) == read_urls(expected.file)
    assert len(server.requests) == 2 * expected.requests


def test_interrupted_write_leaves_no_partial_response(run_collection, monkeypatch):
    expected = read_urls(run_collection("bluesky", **USER_CRAWL).file)
    append_response = Checkpoint._append_response

    def append_until_interrupted(checkpoint, response):
        if checkpoint.committed_size:
            checkpoint.response_file.write_bytes(
                checkpoint.response_file.read_bytes() + b'{"partial": '
            )
            raise KeyboardInterrupt
        return append_response(checkpoint, response)

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "_append_response", append_until_interrupted)
        with pytest.raises(KeyboardInterrupt):
            run_collection("bluesky", **USER_CRAWL)
    assert read_urls(run_collection("bluesky", **USER_CRAWL).file) == expected


def test_restart_discards_the_checkpoint(run_collection):
    first = run_collection("bluesky", search="flood", requests=2)
    restarted = run_collection("bluesky", search="flood", restart=True)
    assert (restarted.requests, len(read_urls(first.file))) == (5, 2)


def test_collection_repr_shows_request_count_status_and_file(run_collection):
    partial = run_collection("bluesky", search="flood", requests=2)
    assert repr(partial) == f"<Collection: 2 requests, 1 pending, {partial.file.name}>"
    assert "3 requests, finished" in repr(run_collection("bluesky", search="flood"))


def test_bloom_filter_false_positive_does_not_drop_a_key():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE seen (key BLOB PRIMARY KEY)")
    visited = VisitedSet(database, Bloom(1, 0.5))  # saturates, so nearly every lookup is positive
    assert all(visited.add_key(str(index)) for index in range(300))
    assert not any(visited.add_key(str(index)) for index in range(300))


def test_oversized_response_is_rejected(run_collection, monkeypatch):
    monkeypatch.setattr("graphsec.ingest.collectors.http_client.MAX_RESPONSE_BYTES", 100)
    with pytest.raises(PlatformError, match="response of over"):
        run_collection("bluesky", search="flood")


@pytest.mark.parametrize("address", ["http://server.example", "ftp://localhost", "https://"])
def test_base_url_must_be_https_or_loopback_http(address):
    with pytest.raises(InputError, match="https://"):
        parse_base_url(address)


@pytest.mark.parametrize(
    ("platform", "options", "message"),
    [
        ("weibo", {"search": "a"}, "no open API"),
        ("reddit", {"search": "a"}, "`platform` must be one of bluesky, mastodon, x"),
        (None, {"search": "a"}, "`platform` must be a string"),
        ("bluesky", {"search": 1}, "`search` must be a string"),
        ("bluesky", {"search": "a", "pages": 0}, "`pages` must be at least 1"),
        ("X", {"search": "a", "budget": 0}, "`budget` must be greater than 0"),
        ("bluesky", {}, "exactly one"),
        ("bluesky", {"search": "a", "user": "b"}, "exactly one"),
        ("bluesky", {"post": "nonsense"}, "bsky.app/profile"),
        ("bluesky", {"user": "a", "hops": -1}, "`hops` must be at least 0"),
        ("bluesky", {"user": "a", "requests": 0}, "`requests` must be at least 1"),
        ("x", {"search": "a", "budget": float("nan")}, "`budget` must be a finite number"),
        ("x", {"search": "a", "budget": 1}, "X_BEARER_TOKEN"),
    ],
)
def test_invalid_options_raise_before_any_request(
    run_collection, server, platform, options, message
):
    with pytest.raises(InputError, match=message):
        run_collection(platform, **options)
    assert not server.requests
