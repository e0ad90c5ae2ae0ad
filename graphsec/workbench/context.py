"""The state that all pages and browser tabs share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd
from cachetools import LRUCache, cachedmethod

from graphsec.graph import Graph
from graphsec.workbench.jobs import Job

CACHE_SIZE = 32


class AppContext:
    """The graph, a cache of its slow reads, and the current job."""

    def __init__(self, graph: Graph, tile_url: str) -> None:
        self.graph = graph
        self.tile_url = tile_url
        self.job: Job | None = None
        self.model_comparisons: dict[str, pd.DataFrame] = {}  # by task name
        self._cache: LRUCache[Hashable, Any] = LRUCache(CACHE_SIZE)
        self._condition = threading.Condition()

    def call_cached[**P, T](
        self, method: Callable[P, T], /, *arguments: P.args, **options: P.kwargs
    ) -> T:
        """Call a read-only `method`, or return its cached result if the graph is unchanged.

        Concurrent calls with equal arguments share one result, which callers must not modify.
        """
        return self._call_at_revision(self.graph.get_revision(), method, *arguments, **options)

    @cachedmethod(lambda self: self._cache, condition=lambda self: self._condition)
    def _call_at_revision(
        self, _revision: str, method: Callable[..., Any], /, *arguments: Any, **options: Any
    ) -> Any:
        return method(*arguments, **options)
