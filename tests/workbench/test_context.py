import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

from graphsec.workbench.context import AppContext


def test_cache_is_keyed_by_arguments_and_revision():
    graph = Mock(**{"get_revision.return_value": "1", "cascades.side_effect": "abc"})
    context = AppContext(graph, tile_url="")
    results = [context.call_cached(graph.cascades, event=event) for event in ("x", "y", "x")]
    assert results == ["a", "b", "a"]
    graph.get_revision.return_value = "2"
    assert context.call_cached(graph.cascades, event="x") == "c"


def test_concurrent_equal_calls_share_one_result():
    barrier = threading.Barrier(2)

    def get_revision():
        barrier.wait(timeout=10)
        return "1"

    def create_result():
        threading.Event().wait(0.05)
        return object()

    context = AppContext(Mock(get_revision=get_revision), tile_url="")
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(context.call_cached, [create_result] * 2)
    assert first is second
