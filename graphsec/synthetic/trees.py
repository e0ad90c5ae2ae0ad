"""Generate forwarding trees: their structure, and each post's author and time."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from graphsec.synthetic import sampling
from graphsec.synthetic.population import PEAK_HOURS, Accounts, People
from graphsec.utils.arrays import find_roots_and_depths, get_run_offsets


@dataclass(frozen=True)
class Forest:
    """Parallel arrays, indexed by post. A parent's index is lower than its children's."""

    parent: np.ndarray  # -1 for a root
    root: np.ndarray
    depth: np.ndarray
    account: np.ndarray
    seconds: np.ndarray  # since sampling.START_TIME
    is_rumour: np.ndarray  # of the post's tree


def generate_forest(
    rng: Generator, people: People, accounts: Accounts, follows: np.ndarray, post_count: int
) -> Forest:
    """Generate trees that mostly propagate along `follows`. Rumour trees tend to be deeper."""
    sizes = _sample_tree_sizes(rng, post_count)
    index_in_tree = get_run_offsets(sizes)
    root = np.arange(post_count) - index_in_tree
    is_rumour = np.repeat(rng.random(len(sizes)) < 0.3, sizes)
    attaches_to_root = rng.random(post_count) < np.where(is_rumour, 0.25, 0.65)
    parent_offset = np.where(attaches_to_root, 0, rng.random(post_count) * index_in_tree)
    parent = root + parent_offset.astype(np.int64)
    parent[index_in_tree == 0] = -1
    _, depth = find_roots_and_depths(parent, np.ones_like(parent))

    account = sampling.sample_weighted(rng, people.activity[accounts.person], post_count)
    is_in_large_tree = np.repeat(sizes >= 8, sizes)
    account[is_in_large_tree] = sampling.sample_weighted(
        rng, people.popularity[accounts.person], int(is_in_large_tree.sum())
    )
    seconds = sampling.sample_seconds(rng, PEAK_HOURS[people.persona[accounts.person[account]]])
    for level in range(1, depth.max(initial=0) + 1):
        children = np.flatnonzero(depth == level)
        account[children] = _sample_forwarders(rng, accounts, follows, account[parent[children]])
        delay = np.minimum(rng.lognormal(7.5, 1.4, len(children)), 2 * sampling.DAY)
        seconds[children] = seconds[parent[children]] + 1 + delay.astype(np.int64)
    return Forest(parent, root, depth, account, seconds, is_rumour)


def _sample_tree_sizes(rng: Generator, post_count: int) -> np.ndarray:
    """Sample sizes that sum to `post_count`, from a capped Zipf distribution. Most are 1."""
    sizes = np.minimum(rng.zipf(2.1, post_count), max(post_count // 25, 1))
    ends = np.cumsum(sizes)
    return np.diff(ends[ends < post_count], prepend=0, append=post_count)


def _sample_forwarders(
    rng: Generator, accounts: Accounts, follows: np.ndarray, authors: np.ndarray
) -> np.ndarray:
    """Sample an account for each of `authors`: usually a follower, or else any on its network."""
    forwarders = np.empty_like(authors)
    for network in (0, 1):
        is_on_network = accounts.network[authors] == network
        candidates = np.flatnonzero(accounts.network == network)
        forwarders[is_on_network] = rng.choice(candidates, is_on_network.sum())
    follower_counts = np.bincount(follows[:, 1], minlength=len(accounts))
    follower_starts = np.cumsum(follower_counts) - follower_counts
    # The expected number of forwards by followers is at most the number of followers.
    followers_per_forward = follower_counts[authors] / np.bincount(authors)[authors]
    is_follower = rng.random(len(authors)) < np.minimum(0.85, followers_per_forward)
    followed = authors[is_follower]
    edge_indices = follower_starts[followed] + rng.integers(follower_counts[followed])
    forwarders[is_follower] = follows[edge_indices, 0]
    return forwarders
