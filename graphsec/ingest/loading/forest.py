"""Algorithms on parent pointers that may have cycles: `parents[i]` is i's parent's index, or -1."""

import numpy as np


def find_roots(parents: np.ndarray) -> np.ndarray:
    """Return the root of each node or, if its ancestors form a cycle, some node of that cycle.

    This is pointer jumping: each round doubles the distance, so n nodes take log2(n) rounds.
    """
    ancestors = np.where(parents < 0, np.arange(len(parents)), parents)
    active_nodes = np.arange(len(parents))
    for _ in range(len(parents).bit_length()):
        active_nodes = active_nodes[parents[ancestors[active_nodes]] >= 0]
        ancestors[active_nodes] = ancestors[ancestors[active_nodes]]
    return ancestors


def find_cycles(parents: np.ndarray) -> list[list[int]]:
    """Return the nodes of each cycle. A self-loop is a cycle of one node."""
    roots = find_roots(parents)
    cycles = []
    visited: set[int] = set()
    for node in np.unique(roots[parents[roots] >= 0]).tolist():
        cycle = []
        while node not in visited:
            visited.add(node)
            cycle.append(node)
            node = int(parents[node])
        if cycle:
            cycles.append(cycle)
    return cycles
