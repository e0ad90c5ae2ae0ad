"""The graph's format version, and the migrations between versions."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from graphsec.errors import ServerError
from graphsec.schema.graph_model import KEYED_LABELS
from graphsec.store.lock import WriterLock
from graphsec.store.query_runner import QueryRunner


def _create_constraints(runner: QueryRunner) -> None:
    def create_constraint(label: str) -> None:
        runner.write_cypher(
            f"CREATE CONSTRAINT graphsec_{label.lower()} IF NOT EXISTS "
            f"FOR (n:{label}) REQUIRE n.uid IS UNIQUE",
            {},
        )

    # After a bulk import, each constraint builds its index on one core.
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(create_constraint, KEYED_LABELS))


# MIGRATIONS[n] upgrades a graph from version n to n + 1. An interrupted migration is run again, so
# each must be idempotent. Released migrations never change.
MIGRATIONS: list[Callable[[QueryRunner], None]] = [_create_constraints]


def read_version(runner: QueryRunner) -> int:
    """Return the graph's format version, which is 0 until graphsec first writes to it."""
    return runner.read_rows("store/migrations/get_version")[0]["version"]


def ensure_current_version(runner: QueryRunner, writer_lock: WriterLock) -> None:
    """Migrate a graph of an earlier version, and raise a `ServerError` for a later version."""
    version = read_version(runner)
    if version > len(MIGRATIONS):
        raise ServerError(
            f"This graph has format version {version}, but this graphsec reads only up to "
            f"version {len(MIGRATIONS)}; upgrade graphsec."
        )
    if 0 < version < len(MIGRATIONS):
        with writer_lock:
            apply_migrations(runner)


def apply_migrations(runner: QueryRunner) -> None:
    """Run the pending migrations. The caller must have acquired the writer lock."""
    for version in range(read_version(runner), len(MIGRATIONS)):
        MIGRATIONS[version](runner)
        runner.run_write("store/migrations/set_version", version=version + 1)
