"""Selected entries of a matrix product that is too large to materialise."""

import numpy as np
from numba import njit
from scipy import sparse

from graphsec.analysis.linking.network import BoolArray, FloatArray, IntArray
from graphsec.analysis.linking.percolation.pairs import pack_keys

BASE_BUDGET = 20_000_000  # multiplications; a cheaper search is always exhaustive


def find_top_pairs(
    left: sparse.csr_array,
    right: sparse.csr_array,
    scale_a: FloatArray,
    scale_b: FloatArray,
    count: int,
    budget: float,
) -> IntArray:
    """Return the keys of the top `count` entries of each row and of each column of a product.

    The product is diag(`scale_a`) · `left` · `right` · diag(`scale_b`). An inner index costs
    nnz(column of `left`) · nnz(row of `right`) multiplications. The most expensive indices are the
    least discriminative, and are dropped until the total is within `budget` + `BASE_BUDGET`.
    """
    costs = np.bincount(left.indices, minlength=right.shape[0]) * np.diff(right.indptr)
    order = np.argsort(costs, kind="stable")
    is_included = np.zeros(len(costs), np.bool_)
    is_included[order[np.cumsum(costs[order]) <= budget + BASE_BUDGET]] = True
    top_columns, top_rows = _find_top_entries(
        get_csr_arrays(left),
        get_csr_arrays(right),
        is_included,
        scale_a.astype(np.float32),
        scale_b.astype(np.float32),
        count,
    )
    rows, columns = np.nonzero(top_columns >= 0)[0], np.nonzero(top_rows >= 0)[0]
    return np.concatenate(
        [
            pack_keys(rows, top_columns[top_columns >= 0]),
            pack_keys(top_rows[top_rows >= 0], columns),
        ]
    )


def get_csr_arrays(matrix: sparse.csr_array) -> tuple[IntArray, IntArray, FloatArray]:
    """Return `indptr`, `indices` and `data` in fixed dtypes, so that a kernel compiles once."""
    return (
        matrix.indptr.astype(np.int32, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )


@njit(cache=True, nogil=True)
def _find_top_entries(
    left: tuple,
    right: tuple,
    is_included: BoolArray,
    scale_a: FloatArray,
    scale_b: FloatArray,
    count: int,
) -> tuple[IntArray, IntArray]:
    """Return each row's top columns and each column's top rows, padded with -1.

    The product is computed one row at a time with a sparse accumulator (Gustavson's algorithm).
    """
    left_offsets, left_columns, left_values = left
    right_offsets, right_columns, right_values = right
    top_columns = np.full((len(scale_a), count), -1, np.int32)
    top_rows = np.full((len(scale_b), count), -1, np.int32)
    row_scores = np.zeros((len(scale_a), count), np.float32)
    column_scores = np.zeros((len(scale_b), count), np.float32)
    column_minima = np.zeros(len(scale_b), np.float32)  # column_scores[:, -1], but contiguous
    accumulator = np.zeros(len(scale_b), np.float32)
    nonzero_columns = np.zeros(len(scale_b) + 1, np.int32)
    for row in range(len(scale_a)):
        if scale_a[row] == 0:
            continue
        nonzero_count = 0
        for i in range(left_offsets[row], left_offsets[row + 1]):
            inner = left_columns[i]
            if is_included[inner]:
                for j in range(right_offsets[inner], right_offsets[inner + 1]):
                    column = right_columns[j]
                    nonzero_columns[nonzero_count] = column
                    nonzero_count += accumulator[column] == 0
                    accumulator[column] += left_values[i] * right_values[j]
        for i in range(nonzero_count):
            column = nonzero_columns[i]
            score = accumulator[column] * scale_a[row] * scale_b[column]
            accumulator[column] = 0
            if score > row_scores[row, count - 1]:
                _insert_entry(row_scores, top_columns, row, score, column)
            if score > column_minima[column]:
                _insert_entry(column_scores, top_rows, column, score, row)
                column_minima[column] = column_scores[column, count - 1]
    return top_columns, top_rows


@njit(inline="always")
def _insert_entry(
    scores: FloatArray, indices: IntArray, row: int, score: float, index: int
) -> None:
    """Insert (`score`, `index`) into `row`, in descending order of score, dropping the last."""
    rank = scores.shape[1] - 1
    while rank > 0 and scores[row, rank - 1] < score:
        scores[row, rank] = scores[row, rank - 1]
        indices[row, rank] = indices[row, rank - 1]
        rank -= 1
    scores[row, rank] = score
    indices[row, rank] = index


@njit(cache=True, nogil=True, fastmath=True)
def compute_dot_products(
    left: FloatArray, right: FloatArray, a: IntArray, b: IntArray
) -> FloatArray:
    """Return the row-wise dot products of `left[a]` and `right[b]`, without copying the rows."""
    products = np.zeros(len(a), np.float32)
    for pair in range(len(a)):
        total = np.float32(0)
        for k in range(left.shape[1]):
            total += left[a[pair], k] * right[b[pair], k]
        products[pair] = total
    return products
