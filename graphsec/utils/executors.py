"""Executors for parsing and scoring: this process, or the workers of a Dask cluster."""

import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from itertools import chain
from typing import TYPE_CHECKING

from graphsec import __version__
from graphsec.errors import InputError, ServerError

if TYPE_CHECKING:
    import distributed


CONNECT_TIMEOUT_SECONDS = 30


class LocalExecutor:
    """Runs functions lazily in this process: a chunk is read when its result is requested."""

    def map[Chunk, Result](
        self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk]
    ) -> Iterator[Result]:
        """Yield `function(chunk)` for each of `chunks`, in order."""
        return map(function, chunks)

    def flat_map[Chunk, Result](
        self, function: Callable[[Chunk], Iterable[Result]], chunks: Iterable[Chunk]
    ) -> Iterator[Result]:
        """Yield the items of `function(chunk)` for each of `chunks`, in order."""
        return chain.from_iterable(map(function, chunks))


class DaskExecutor(LocalExecutor):
    """Runs functions on Dask workers, with two pending chunks per thread to bound memory."""

    def __init__(self, client: distributed.Client) -> None:
        self._client = client

    def map[Chunk, Result](
        self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk]
    ) -> Iterator[Result]:
        executor: Executor = self._client.get_executor(pure=False)
        # The function may contain a large model, so it is sent to each worker only once.
        remote_function = self._client.scatter(function, broadcast=True, hash=False)
        max_pending = 2 * sum(self._client.nthreads().values())
        pending: deque[Future[Result]] = deque()
        for chunk in chunks:
            pending.append(executor.submit(operator.call, remote_function, chunk))
            if len(pending) > max_pending:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def flat_map[Chunk, Result](
        self, function: Callable[[Chunk], Iterable[Result]], chunks: Iterable[Chunk]
    ) -> Iterator[Result]:
        return chain.from_iterable(self.map(partial(_collect_results, function), chunks))


LOCAL_EXECUTOR = LocalExecutor()


@contextmanager
def open_executor(address: str | None) -> Iterator[LocalExecutor]:
    """Yield an executor for the Dask scheduler at `address`, or a local one if it is None."""
    if address is None:
        yield LOCAL_EXECUTOR
        return
    with _connect_client(address) as client:
        from distributed import KilledWorker

        _check_workers(client, address)
        try:
            yield DaskExecutor(client)
        except (KilledWorker, CancelledError) as error:
            raise ServerError(
                f"The cluster at {address} lost a task; see its workers' logs, then try again."
            ) from error


def _connect_client(address: str) -> distributed.Client:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "`cluster` needs Dask; install graphsec with its extra: pip install '.[cluster]'."
        ) from error
    try:
        return Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServerError(
            f"No Dask scheduler responds at {address}; pass an address such as tcp://host:8786."
        ) from error


def _check_workers(client: distributed.Client, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_SECONDS)
    except TimeoutError as error:
        raise ServerError(f"The Dask scheduler at {address} has no workers; start some.") from error
    for worker, worker_version in client.run(version, "graphsec", on_error="return").items():
        if worker_version != __version__:
            raise ServerError(
                f"The Dask worker {worker} lacks graphsec {__version__}; install it there."
            )


def _collect_results[Chunk, Result](
    function: Callable[[Chunk], Iterable[Result]], chunk: Chunk
) -> list[Result]:
    return list(function(chunk))
