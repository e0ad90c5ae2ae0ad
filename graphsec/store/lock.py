"""Mutual exclusion of writers, across threads, processes and machines.

The lock is an open transaction that has written to one node. Neo4j blocks the next writer on that
node, and rolls the transaction back if its connection closes, so the lock is never stale.
"""

import threading
from contextlib import ExitStack, suppress

from graphsec import progress
from graphsec.errors import ServerError
from graphsec.queries import cypher_files
from graphsec.store.query_runner import QueryRunner

WAIT_MESSAGE = "Waiting for another command to finish writing to this graph."
WAIT_MESSAGE_DELAY_SECONDS = 2


class WriterLock:
    """A re-entrant lock, used as a context manager."""

    def __init__(self, runner: QueryRunner) -> None:
        self._runner = runner
        self._thread_state = threading.local()
        self._owner_threads: set[int] = set()

    @property
    def is_locked(self) -> bool:
        """Whether any thread of this process has acquired the lock."""
        return bool(self._owner_threads)

    def __enter__(self) -> None:
        depth = getattr(self._thread_state, "depth", 0)
        if depth == 0:
            self._thread_state.transaction = self._begin_transaction()
            self._owner_threads.add(threading.get_ident())
        self._thread_state.depth = depth + 1

    def __exit__(self, *_: object) -> None:
        self._thread_state.depth -= 1
        if self._thread_state.depth == 0:
            self._owner_threads.remove(threading.get_ident())
            with suppress(ServerError):  # a failed server has already released the lock
                self._thread_state.transaction.close()

    def _begin_transaction(self) -> ExitStack:
        """Block until the lock node is locked. Closing the returned stack releases it."""
        if not self._runner.read_rows("store/lock/find_lock_node"):
            self._runner.run_write("store/lock/create_state_constraint")
            self._runner.run_write("store/lock/create_lock_node")
        timer = threading.Timer(WAIT_MESSAGE_DELAY_SECONDS, progress.log_message, [WAIT_MESSAGE])
        timer.start()
        try:
            with ExitStack() as stack:
                session = stack.enter_context(self._runner.open_session())
                transaction = session.begin_transaction(timeout=0)  # 0 disables the timeout
                stack.callback(transaction.close)
                transaction.run(cypher_files.read_query("store/lock/acquire_lock")).consume()
                return stack.pop_all()
        finally:
            timer.cancel()
