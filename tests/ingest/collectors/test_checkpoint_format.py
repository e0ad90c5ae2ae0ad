"""A collection that graphsec 0.1.0 left unfinished must resume.

That version wrote the files in `checkpoint_0_1_0`: an SQL dump of the checkpoint, and the
responses. It searched for "flood" against `handle_request`, with a limit of 2 requests.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx

FIXTURE_DIRECTORY = Path(__file__).with_name("checkpoint_0_1_0")
NEXT_CURSORS = {None: "b", "b": "c", "c": "b"}  # a cycle, which only the stored visited set ends
OPTED_OUT_POST = {"author": {"did": "did:plc:opt-out", "labels": [{"val": "!no-unauthenticated"}]}}


def handle_request(request):
    next_cursor = NEXT_CURSORS[request.url.params.get("cursor")]
    return httpx.Response(200, json={"posts": [OPTED_OUT_POST], "cursor": next_cursor})


def test_checkpoint_from_version_0_1_0_is_resumed(run_collection, monkeypatch, tmp_path):
    # The checkpoint's name depends on the base URL, so this mock has a fixed one and no socket.
    monkeypatch.setenv("BLUESKY_SERVER", "https://bluesky.example")
    monkeypatch.setattr(
        "graphsec.ingest.collectors.pipeline.create_http_client",
        lambda: httpx.Client(transport=httpx.MockTransport(handle_request)),
    )
    [dump_file] = FIXTURE_DIRECTORY.glob("*.sql")
    checkpoint_file = tmp_path / f"{dump_file.stem}.sqlite"
    with closing(sqlite3.connect(checkpoint_file)) as database:
        database.executescript(dump_file.read_text())
    [stored_file] = FIXTURE_DIRECTORY.glob("*.jsonl")
    response_file = Path(shutil.copy(stored_file, tmp_path))

    collection = run_collection("bluesky", search="flood")

    assert (collection.file, collection.requests, collection.finished) == (response_file, 1, True)
    assert collection.accounts_left_out == 0  # the earlier run counted this account
    *earlier_lines, last_line = response_file.read_text().splitlines()
    assert earlier_lines == stored_file.read_text().splitlines()
    assert "cursor=c" in last_line
    assert not checkpoint_file.exists()
