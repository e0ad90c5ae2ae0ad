"""Provenance: a `:Run` node records the inputs and the outcome of each load and analysis."""

import hashlib
import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graphsec import __version__
from graphsec.errors import GraphsecError
from graphsec.store import migrations
from graphsec.store.errors import ServerUnavailableError
from graphsec.store.lock import WriterLock
from graphsec.store.query_runner import QueryRunner
from graphsec.utils.files import iter_files


@dataclass
class Run:
    """A run in progress. Its `counts` are stored as JSON when it finishes."""

    uid: str = field(default_factory=lambda: uuid.uuid4().hex)
    counts: dict[str, Any] = field(default_factory=dict)


def hash_files(paths: Sequence[Path | str]) -> dict[str, str]:
    """Map the path of each file at or below `paths` to its SHA-256. Hidden files are skipped."""
    file_hashes = {}
    for path in paths:
        for file_path in iter_files(Path(path)):
            with file_path.open("rb") as file:
                file_hashes[str(file_path)] = hashlib.file_digest(file, "sha256").hexdigest()
    return file_hashes


@contextmanager
def record_run(
    runner: QueryRunner,
    writer_lock: WriterLock,
    command: str,
    parameters: Mapping[str, Any],
    seed: int | None,
    file_hashes: Mapping[str, str],
    fingerprint: str | None = None,
) -> Iterator[Run]:
    """Run a block under `writer_lock`. Its `:Run` is `finished` only if the block succeeds."""
    run = Run()
    with writer_lock:
        migrations.apply_migrations(runner)
        properties = {
            "command": command,
            "parameters": json.dumps(dict(parameters), default=str, sort_keys=True),
            "seed": seed,
            "files": list(file_hashes),
            "file_hashes": list(file_hashes.values()),
            "fingerprint": fingerprint,
            "version": __version__,
        }
        runner.run_write("store/runs/start_run", uid=run.uid, properties=properties)
        try:
            yield run
        except ServerUnavailableError:
            raise  # the status stays `running`, as after a crash
        except BaseException:
            with suppress(GraphsecError):
                runner.run_write("store/runs/end_run", uid=run.uid, status="failed", counts=None)
            raise
        counts = json.dumps(run.counts, default=str)
        runner.run_write("store/runs/end_run", uid=run.uid, status="finished", counts=counts)
