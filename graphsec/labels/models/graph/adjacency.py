"""Operations on sparse adjacency matrices."""

import numpy as np
from scipy.sparse import csr_array

from graphsec.utils.arrays import get_run_offsets

# A square matrix per edge type. The keys are the reasons that `Graph.why` returns, and saved
# networks depend on their order.
type Adjacencies = dict[str, csr_array]


def build_undirected_adjacency(
    sources: np.ndarray, targets: np.ndarray, node_count: int
) -> csr_array:
    """Return the symmetric, binary adjacency matrix of the edges, without self-loops."""
    is_kept = sources != targets
    sources, targets = sources[is_kept], targets[is_kept]
    indices = np.append(sources, targets), np.append(targets, sources)
    matrix = csr_array((np.ones(len(indices[0]), np.float32), indices), (node_count, node_count))
    matrix.data[:] = 1
    return matrix


def find_row_indices(nodes: np.ndarray, all_nodes: np.ndarray) -> np.ndarray:
    """Return the index of each of `nodes` in `all_nodes`, which must contain them all."""
    order = np.argsort(all_nodes)
    return order[np.searchsorted(all_nodes, nodes, sorter=order)]


def find_neighbourhood(adjacencies: Adjacencies, rows: np.ndarray, hop_count: int) -> np.ndarray:
    """Return the sorted rows within `hop_count` edges of `rows`, including `rows`."""
    for _ in range(hop_count):
        neighbours = (matrix[rows].indices for matrix in adjacencies.values())
        rows = np.unique(np.concatenate([rows, *neighbours]))
    return rows


def compute_neighbour_means(adjacency: csr_array, values: np.ndarray) -> np.ndarray:
    """Return each row's weighted mean of its neighbours' finite `values`, or NaN if none."""
    is_finite = np.isfinite(values)
    totals = adjacency @ np.where(is_finite, values, 0)
    with np.errstate(invalid="ignore"):
        return totals / (adjacency @ is_finite.astype(np.float32))


def sample_neighbours(
    adjacency: csr_array, rows: np.ndarray, fanout: int, rng: np.random.Generator | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `fanout` neighbours per row, and for each the index of its row in `rows`.

    Sampling is stratified: a longer neighbour list is divided into `fanout` equal intervals, and
    one neighbour is drawn from each. Without `rng`, it is the interval's midpoint, so that a
    prediction is deterministic and independent of its batch.
    """
    degrees = adjacency.indptr[rows + 1] - adjacency.indptr[rows]
    sample_sizes = np.minimum(degrees, fanout)
    row_indices = np.repeat(np.arange(len(rows)), sample_sizes)
    fractions = 0.5 if rng is None else rng.random(len(row_indices), np.float32)
    interval_sizes = degrees[row_indices] / sample_sizes[row_indices]
    offsets = ((get_run_offsets(sample_sizes) + fractions) * interval_sizes).astype(np.int64)
    return adjacency.indices[adjacency.indptr[rows][row_indices] + offsets], row_indices
