"""Co-occurrence counting and the significance tests, without a database."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from graphsec.analysis.coordination import cooccurrence, significance
from graphsec.errors import InputError
from graphsec.options.coordination import CoordinationOptions

WINDOW_MS = 60_000
HOUR_MS = 3_600_000


def build_sorted_events(*groups):
    """Concatenate and sort `groups`, each a tuple of the arrays (accounts, objects, times)."""
    columns = np.hstack([np.broadcast_arrays(*group) for group in groups]).astype(int)
    events = pl.DataFrame(dict(zip(["account", "object", "time"], columns, strict=True)))
    events = events.with_columns(post=pl.int_range(pl.len()), kind=pl.lit(0, pl.UInt8))
    return cooccurrence.sort_events(events, WINDOW_MS)


def generate_noise(rng, count=3000):
    """Return `count` independent events of 500 accounts and 400 objects, within one hour."""
    accounts, objects = rng.integers(500, size=count), rng.integers(400, size=count)
    return accounts, objects, rng.uniform(0, HOUR_MS, count)


def generate_group(rng, accounts, objects, duration_ms):
    """Return one event for each account and each object, at a random time in `duration_ms`."""
    accounts, objects = (grid.ravel() for grid in np.meshgrid(accounts, objects))
    return accounts, objects, rng.uniform(0, duration_ms, len(accounts))


def find_pairs(events):
    pairs = significance.find_significant_pairs(events, WINDOW_MS, CoordinationOptions.max_chance)
    return set(pairs.select("a", "b").rows())


@pytest.mark.parametrize("seed", range(5))
def test_all_pairs_equal_a_naive_self_join(seed):
    rng = np.random.default_rng(seed)
    events = build_sorted_events(
        (rng.integers(12, size=150), rng.integers(6, size=150), rng.integers(30, size=150) * 30_000)
    )
    expected = defaultdict(set)
    for a, b in combinations(events.sort("account").to_dicts(), 2):
        is_cooccurrence = a["object"] == b["object"] and abs(a["time"] - b["time"]) <= WINDOW_MS
        if is_cooccurrence and a["account"] != b["account"]:
            expected[a["account"], b["account"]].add(a["object"])
    row_pairs = cooccurrence.find_all_cooccurring_rows(events)
    pairs = cooccurrence.aggregate_account_pairs(events, row_pairs)
    assert sorted(pairs.select("a", "b", "shared").rows()) == sorted(
        (*pair, len(objects)) for pair, objects in expected.items()
    )


@pytest.mark.parametrize("size", [2, 5, 100])
def test_coordinated_group_of_any_size_is_detected(size):
    rng = np.random.default_rng(0)
    accounts = range(1000, 1000 + size)
    events = build_sorted_events(
        generate_noise(rng, 6000), generate_group(rng, accounts, range(1000, 1020), 40_000)
    )
    assert find_pairs(events) == set(combinations(accounts, 2))


def test_followers_of_one_source_are_not_significant():
    rng = np.random.default_rng(0)
    follower_events = generate_group(rng, range(1000, 1030), range(1000, 1080), HOUR_MS)
    assert find_pairs(build_sorted_events(generate_noise(rng), follower_events)) == set()


def test_reposters_of_viral_posts_are_not_significant():
    rng = np.random.default_rng(0)
    viral_events = generate_group(rng, range(500), range(1000, 1012), 3 * WINDOW_MS)
    assert find_pairs(build_sorted_events(generate_noise(rng), viral_events)) == set()


def test_events_of_a_viral_post_are_not_enumerated_in_pairs():
    rng = np.random.default_rng(0)
    viral_events = generate_group(rng, range(100_000), [999], 10 * WINDOW_MS)
    events = build_sorted_events(
        generate_noise(rng), viral_events, generate_group(rng, [1, 2], range(1000, 1030), 9000)
    )
    assert find_pairs(events) == {(1, 2)}
    with pytest.raises(InputError, match="reduce `window`"):
        cooccurrence.find_all_cooccurring_rows(events)


def test_active_independent_accounts_are_pruned_before_exact_counting(monkeypatch):
    rng = np.random.default_rng(0)
    accounts, objects = rng.integers(100, size=30_000), rng.integers(200, size=30_000)
    noise = accounts, objects, rng.uniform(0, HOUR_MS, 30_000)
    events = build_sorted_events(noise, generate_group(rng, [1, 2], range(1000, 1090), 9000))
    monkeypatch.setattr(cooccurrence, "MAX_PAIRS_IN_MEMORY", 500_000)
    assert find_pairs(events) == {(1, 2)}


def test_pairs_beyond_the_memory_limit_are_counted_in_chunks(monkeypatch):
    rng = np.random.default_rng(0)
    accounts, objects = rng.integers(100, 400, 30_000), rng.integers(0, 300, 30_000)
    noise = accounts, objects, rng.uniform(0, HOUR_MS, 30_000)
    events = build_sorted_events(noise, generate_group(rng, [1, 2], range(1000, 1090), 9000))
    monkeypatch.setattr(cooccurrence, "MAX_PAIRS_IN_MEMORY", 20_000)
    monkeypatch.setattr(cooccurrence, "PAIRS_PER_CHUNK", 10_000)
    assert find_pairs(events) == {(1, 2)}
    monkeypatch.setattr(cooccurrence, "MAX_PAIRS_IN_TOTAL", 20_000)
    with pytest.raises(InputError, match="the limit is 20,000"):
        find_pairs(events)


def test_prefix_filtering_does_not_change_the_result(monkeypatch):
    rng = np.random.default_rng(0)
    viral_events = generate_group(rng, range(80), range(900, 904), 2 * WINDOW_MS)
    groups = [
        generate_group(rng, [n, n + 30], range(100 * n, 101 * n), 9000) for n in range(10, 16)
    ]
    events = build_sorted_events(generate_noise(rng), viral_events, *groups)
    actual = significance.find_significant_pairs(events, WINDOW_MS, 1).sort("a", "b")
    monkeypatch.setattr(significance, "PRUNING_THRESHOLD", 10**9)
    expected = significance.find_significant_pairs(events, WINDOW_MS, 1).sort("a", "b")
    assert len(actual) >= 4
    assert actual.drop("chance").equals(expected.drop("chance"))
