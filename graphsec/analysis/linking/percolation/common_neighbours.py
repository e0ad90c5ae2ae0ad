"""The kernel that aggregates over the common neighbours of candidate pairs.

A common neighbour of the pair (a, b) is a link (u, v), of any probability, with u ∈ N(a) and
v ∈ N(b).
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from graphsec.analysis.linking.network import FloatArray, IntArray
from graphsec.analysis.linking.percolation.adjacency import IN, MAX_DEGREE, MUTUAL, OUT, Adjacency

# Sums of link probabilities, each with a different weight; see `_accumulate_sums`.
SUM_COLUMNS = (
    "all",
    "seeds",
    "rarity",
    "mutual",
    "out",
    "in",
    "similarity",
    "strength_a",
    "strength_b",
    "strength_product",
)
# Log-likelihood ratios, each under a different null model; see `_compute_log_ratios`.
RATIO_COLUMNS = ("global", "local", "cavity", "coverage")
LOCAL_EDGE_PROBABILITY = 0.1  # between two accounts of one community
FEEDBACK_FACTOR = 10.0  # by which a link of probability 1 multiplies the odds of adjacent links
MAX_RATIO = 1e250  # prevents overflow


class KernelInput(NamedTuple):
    """The arrays of one network in one round."""

    adjacency: Adjacency
    strengths: FloatArray  # per edge: its log similarity, centred on the account's mean
    rarities: FloatArray  # per account: the Adamic–Adar weight, 1 / ln(2 + degree)
    link_probabilities: FloatArray  # per account: the probability that it has a link
    edge_retention: float  # the fraction of this network's edges that the other has too


@njit(cache=True, nogil=True)
def aggregate_common_neighbours(
    input_a: KernelInput,
    input_b: KernelInput,
    links: tuple,
    accounts_a: IntArray,
    accounts_b: IntArray,
    previous_probabilities: FloatArray,
) -> FloatArray:
    """Return one row per sorted pair: `SUM_COLUMNS`, then `RATIO_COLUMNS` for each network.

    `links` holds the CSR arrays of the link probabilities, and `previous_probabilities` each
    pair's probability in the previous round.
    """
    link_offsets, link_targets, link_values = links
    offsets_a, neighbours_a = input_a.adjacency.offsets, input_a.adjacency.neighbours
    offsets_b, neighbours_b = input_b.adjacency.offsets, input_b.adjacency.neighbours
    table = np.zeros((len(accounts_a), len(SUM_COLUMNS) + 2 * len(RATIO_COLUMNS)), np.float32)
    # The links of a's neighbours, in one linked list per target account.
    list_heads = np.full(len(input_b.link_probabilities), -1, np.int32)
    next_links, edge_by_link = np.zeros_like(link_targets), np.zeros_like(link_targets)
    # For each common neighbour of the current pair: its edge in each network, and its probability.
    edge_buffer = np.zeros((2, len(link_targets)), np.int32)
    edges_a, edges_b = edge_buffer[0], edge_buffer[1]
    weight_buffer = np.zeros(len(link_targets), np.float32)
    scratch = np.zeros((MAX_DEGREE, 3))
    for pair in range(len(accounts_a)):
        a, b = accounts_a[pair], accounts_b[pair]
        if pair == 0 or accounts_a[pair - 1] != a:
            for edge in range(offsets_a[a], offsets_a[a + 1]):
                neighbour = neighbours_a[edge]
                for link in range(link_offsets[neighbour], link_offsets[neighbour + 1]):
                    next_links[link], edge_by_link[link] = list_heads[link_targets[link]], edge
                    list_heads[link_targets[link]] = link
        count = 0
        for edge in range(offsets_b[b], offsets_b[b + 1]):
            link = list_heads[neighbours_b[edge]]
            while link >= 0:
                edges_a[count], edges_b[count] = edge_by_link[link], edge
                weight_buffer[count] = link_values[link]
                count += 1
                link = next_links[link]
        if count:
            row, weights = table[pair], weight_buffer[:count]
            feedback = 1 + FEEDBACK_FACTOR * previous_probabilities[pair]
            _accumulate_sums(row, input_a, input_b, edges_a, edges_b, weights)
            row_a, row_b = row[len(SUM_COLUMNS) :], row[len(SUM_COLUMNS) + len(RATIO_COLUMNS) :]
            _compute_log_ratios(
                row_a, input_a, input_b, a, b, edges_a, edges_b, weights, feedback, scratch
            )
            _compute_log_ratios(
                row_b, input_b, input_a, b, a, edges_b, edges_a, weights, feedback, scratch
            )
        if pair + 1 == len(accounts_a) or accounts_a[pair + 1] != a:
            for edge in range(offsets_a[a], offsets_a[a + 1]):
                neighbour = neighbours_a[edge]
                for link in range(link_offsets[neighbour], link_offsets[neighbour + 1]):
                    list_heads[link_targets[link]] = -1
    return table


@njit
def _accumulate_sums(
    row: FloatArray,
    input_a: KernelInput,
    input_b: KernelInput,
    edges_a: IntArray,
    edges_b: IntArray,
    weights: FloatArray,
) -> None:
    """Add each common neighbour's terms to `row`, in the order of `SUM_COLUMNS`."""
    for k in range(len(weights)):
        i, j, weight = edges_a[k], edges_b[k], weights[k]
        u, v = input_a.adjacency.neighbours[i], input_b.adjacency.neighbours[j]
        direction = input_a.adjacency.directions[i] & input_b.adjacency.directions[j]
        row[0] += weight
        row[1] += weight == 1
        row[2] += weight * input_a.rarities[u] * input_b.rarities[v]
        row[3] += weight * (direction == MUTUAL)
        row[4] += weight * (direction & OUT > 0)
        row[5] += weight * (direction & IN > 0)
        row[6] += weight * input_a.adjacency.similarities[i] * input_b.adjacency.similarities[j]
        row[7] += weight * input_a.strengths[i]
        row[8] += weight * input_b.strengths[j]
        row[9] += weight * input_a.strengths[i] * input_b.strengths[j]


@njit(error_model="numpy")
def _compute_log_ratios(
    row: FloatArray,
    source: KernelInput,
    target: KernelInput,
    account: int,
    counterpart: int,
    source_edges: IntArray,
    target_edges: IntArray,
    weights: FloatArray,
    feedback: float,
    scratch: FloatArray,
) -> None:
    """Write `RATIO_COLUMNS` for the edges of `account`, relative to no common neighbours.

    For a true pair, an edge of `source` is also in `target` with probability `edge_retention`. Each
    neighbour contributes one factor, summed over its links. For a false pair, the probability is:

        global: x / (1 + x), with x = degree · degree / (2 · edges), as in the configuration model.
        local: the same, mixed with `LOCAL_EDGE_PROBABILITY`.
        cavity: as local, with the `feedback` of the pair on its adjacent links divided out.
        coverage: 1, so that the ratio only cancels the penalty for a missing edge.
    """
    first_edge = source.adjacency.offsets[account]
    target_degrees, target_neighbours = target.adjacency.degrees, target.adjacency.neighbours
    degree_fraction = target_degrees[counterpart] / len(target_neighbours)
    for k in range(len(weights)):
        expected_edges = degree_fraction * target_degrees[target_neighbours[target_edges[k]]]
        null_probability = expected_edges / (1 + expected_edges)
        local_probability = LOCAL_EDGE_PROBABILITY + (1 - LOCAL_EDGE_PROBABILITY) * null_probability
        slot = source_edges[k] - first_edge
        scratch[slot, 0] += weights[k]
        scratch[slot, 1] += weights[k] / null_probability
        scratch[slot, 2] += weights[k] / local_probability

    global_ratio = local_ratio = cavity_ratio = coverage_ratio = 1.0
    retention = source.edge_retention
    for k in range(len(weights)):
        slot = source_edges[k] - first_edge
        weight_sum, global_sum, local_sum = scratch[slot, 0], scratch[slot, 1], scratch[slot, 2]
        if weight_sum == 0:
            continue
        scratch[slot, 0] = scratch[slot, 1] = scratch[slot, 2] = 0
        link_probability = source.link_probabilities[source.adjacency.neighbours[source_edges[k]]]
        baseline = 1 - retention * link_probability
        # The pair increased these links' probability in the previous round; divide that out.
        scale = 1 / (weight_sum + max(1 - weight_sum, 0) * feedback)
        gain = (local_sum - weight_sum - max(link_probability - weight_sum, 0) * feedback) * scale
        cavity_factor = max(1 + retention * gain, 1 - retention)
        global_ratio = min(global_ratio * (1 + retention * global_sum / baseline), MAX_RATIO)
        local_ratio = min(local_ratio * (1 + retention * local_sum / baseline), MAX_RATIO)
        cavity_ratio = min(cavity_ratio * cavity_factor / baseline, MAX_RATIO)
        coverage_ratio = min(coverage_ratio * (1 + retention * weight_sum / baseline), MAX_RATIO)
    row[0], row[1] = np.log(global_ratio), np.log(local_ratio)
    row[2], row[3] = np.log(cavity_ratio), np.log(coverage_ratio)
