"""The persistent state of one collection: its saved responses and its queue of pending tasks.

A response is appended to a JSON Lines file. One SQLite transaction then deletes its task, enqueues
the follow-up tasks and records the file's size. After an interruption the file is truncated to that
size, so no response is lost, partially written or duplicated.
"""

import os
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path

import httpx
import msgspec
from rbloom import Bloom

from graphsec.ingest.collectors.base import CrawlTask, JsonObject
from graphsec.options.collectors import CollectOptions

BLOOM_FILTER_CAPACITY = 1_000_000
BLOOM_FILTER_FALSE_POSITIVE_RATE = 0.01

# A stored format. `seen` is the visited set, and `replies` has the response file's name and size.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS seen (key BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS replies (name TEXT, bytes INTEGER);
CREATE TABLE IF NOT EXISTS tasks (
    kind TEXT, target TEXT, hop INTEGER, subject TEXT, cursor TEXT, page INTEGER,
    key TEXT PRIMARY KEY, postponed INTEGER DEFAULT 0
);
CREATE INDEX IF NOT EXISTS in_order ON tasks (postponed, hop);
"""


def get_checkpoint_name(options: CollectOptions, base_url: httpx.URL) -> str:
    """Return the checkpoint's file name, a hash of the collection's target and server.

    The server is included because ids and cursors are valid only there. The hashed string is a
    stored format: with any change to it, existing checkpoints are no longer resumed.
    """
    identity = (
        f"Goal(search={options.search!r}, user={options.user!r}, post={options.post!r}, "
        f"hops={options.hops!r}, pages={options.pages!r}) {base_url}"
    )
    return f"{options.platform}-{blake2b(identity.encode(), digest_size=6).hexdigest()}.sqlite"


class VisitedSet:
    """An exact set in SQLite, with a Bloom filter that answers most negative lookups in memory.

    A false positive costs one query and does not affect the result. Keys are stored as hashes,
    because some identify accounts that opted out.
    """

    def __init__(self, database: sqlite3.Connection, bloom_filter: Bloom) -> None:
        self._database = database
        self._bloom_filter = bloom_filter
        bloom_filter.update(digest for (digest,) in database.execute("SELECT key FROM seen"))

    def add_key(self, key: str) -> bool:
        """Add `key`, and return whether it is new."""
        digest = blake2b(key.encode(), digest_size=16).digest()
        if digest in self._bloom_filter and self._is_stored(digest):
            return False
        self._bloom_filter.add(digest)
        self._database.execute("INSERT INTO seen VALUES (?)", [digest])
        return True

    def _is_stored(self, digest: bytes) -> bool:
        cursor = self._database.execute("SELECT 1 FROM seen WHERE key = ?", [digest])
        return cursor.fetchone() is not None


class Checkpoint:
    """Opens the database at `path`, or creates it with `initial_task` as its only task.

    Attributes:
        visited: The keys of all tasks ever enqueued, and of all excluded objects.
        is_resumed: Whether the database existed.
        response_file: The JSON Lines file of responses.
        committed_size: The size of `response_file` at the last commit, in bytes.
    """

    def __init__(self, path: Path, initial_task: CrawlTask) -> None:
        self._path = path
        self._database = sqlite3.connect(path)
        self._database.executescript(_SCHEMA)
        bloom_filter = Bloom(BLOOM_FILTER_CAPACITY, BLOOM_FILTER_FALSE_POSITIVE_RATE)
        self.visited = VisitedSet(self._database, bloom_filter)
        row = self._database.execute("SELECT name, bytes FROM replies").fetchone()
        self.is_resumed = row is not None
        file_name, size = row or (f"{path.stem}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}.jsonl", 0)
        self.response_file = path.with_name(file_name)
        self.committed_size: int = size
        with self._database:
            self._database.execute("UPDATE tasks SET postponed = 0")
            if not self.is_resumed:
                self._database.execute("INSERT INTO replies VALUES (?, 0)", [file_name])
                self._enqueue_tasks([initial_task])
        self._truncate_response_file()

    def get_next_task(self) -> CrawlTask | None:
        """Return the oldest task with the lowest `hop`, which gives breadth-first order."""
        row = self._database.execute(
            "SELECT kind, target, hop, subject, cursor, page FROM tasks"
            " WHERE postponed = 0 ORDER BY hop, rowid LIMIT 1"
        ).fetchone()
        return CrawlTask(*row) if row else None

    def count_pending_tasks(self) -> int:
        return self._database.execute("SELECT count(*) FROM tasks").fetchone()[0]

    def complete_task(
        self,
        task: CrawlTask,
        response: JsonObject | None = None,
        follow_up_tasks: Iterable[CrawlTask] = (),
    ) -> None:
        """Save `response`, delete `task` and enqueue the new `follow_up_tasks`, atomically."""
        size = self.committed_size if response is None else self._append_response(response)
        with self._database:
            self._database.execute("DELETE FROM tasks WHERE key = ?", [task.key])
            self._database.execute("UPDATE replies SET bytes = ?", [size])
            self._enqueue_tasks(follow_up_tasks)
        self.committed_size = size

    def postpone_task(self, task: CrawlTask) -> None:
        """Skip `task` until the checkpoint is next opened."""
        with self._database:
            self._database.execute("UPDATE tasks SET postponed = 1 WHERE key = ?", [task.key])

    def close(self) -> None:
        """Close the database, and delete it unless it has both responses and pending tasks."""
        is_resumable = self.committed_size and self.count_pending_tasks()
        self._database.close()
        if not is_resumable:
            self._path.unlink()

    def _enqueue_tasks(self, tasks: Iterable[CrawlTask]) -> None:
        rows = [(*astuple(task), task.key) for task in tasks if self.visited.add_key(task.key)]
        self._database.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, 0)", rows)

    def _append_response(self, response: JsonObject) -> int:
        """Append `response` durably, and return the file's new size."""
        with self.response_file.open("ab") as file:
            file.write(msgspec.json.encode(response) + b"\n")
            file.flush()
            os.fsync(file.fileno())
            return file.tell()

    def _truncate_response_file(self) -> None:
        """Discard uncommitted bytes. If the user has moved the file, a new one is started."""
        if self.response_file.exists():
            self.committed_size = min(self.committed_size, self.response_file.stat().st_size)
            os.truncate(self.response_file, self.committed_size)
        else:
            self.committed_size = 0
