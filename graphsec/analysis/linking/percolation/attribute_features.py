"""Pair features from the tokens of account attributes: TF-IDF cosine and a likelihood ratio."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit
from scipy import sparse

from graphsec.analysis.linking.network import FloatArray, IntArray, Network
from graphsec.analysis.linking.percolation.candidates import find_top_pairs, get_csr_arrays
from graphsec.analysis.linking.percolation.model import Feature
from graphsec.analysis.linking.percolation.pairs import Pairs
from graphsec.analysis.linking.percolation.tokens import ATTRIBUTE_FEATURES, AttributeFeature

MAX_TOKENS = 300  # per account and attribute; those of highest weight are kept
SEARCH_COST_PER_TOKEN = 40


class TokenMatrix(NamedTuple):
    """One network's accounts × the tokens of one attribute that occur in both networks."""

    weights: sparse.csr_array  # TF-IDF, L2-normalised over all of an account's tokens
    counts: FloatArray  # the sublinear term frequency, 1 + ln(n), of each entry of `weights`
    totals: FloatArray  # per account: the sum of `counts` over all of its tokens


class TokenIndex(NamedTuple):
    """The token matrices of one attribute for both networks."""

    attribute: AttributeFeature
    a: TokenMatrix
    b: TokenMatrix
    inverse_frequencies: FloatArray  # per token: the sum of all counts / the sum of its counts


class AttributeIndex:
    """The attributes with tokens in both networks, except those in `excluded_groups`."""

    def __init__(
        self, networks: tuple[Network, Network], excluded_groups: Collection[str] = ()
    ) -> None:
        self._token_indexes = [
            index
            for attribute in ATTRIBUTE_FEATURES
            if attribute.group not in excluded_groups
            and (index := _build_token_index(attribute, networks))
        ]

    def find_candidates(self, count: int) -> IntArray:
        """Return the keys of each account's top `count` pairs by summed cosine similarity."""
        indexes = [index for index in self._token_indexes if index.attribute.generates_candidates]
        if not indexes:
            return np.zeros(0, np.int64)
        a = sparse.hstack([index.a.weights for index in indexes], format="csr")
        b = sparse.hstack([index.b.weights for index in indexes], format="csr")
        budget = SEARCH_COST_PER_TOKEN * (a.nnz + b.nnz)
        scale_a, scale_b = np.ones(a.shape[0]), np.ones(b.shape[0])
        return find_top_pairs(a, b.T.tocsr(), scale_a, scale_b, count, budget)

    def iter_features(self, pairs: Pairs) -> Iterator[Feature]:
        """Yield two similarities for each attribute, and the token totals for each new group."""
        previous_group = None
        for attribute, a, b, inverse_frequencies in self._token_indexes:
            arrays_a, arrays_b = (
                (*get_csr_arrays(matrix.weights), matrix.counts, matrix.totals) for matrix in (a, b)
            )
            cosines, log_ratios = _compare_tokens(
                arrays_a, arrays_b, inverse_frequencies, pairs.a, pairs.b
            )
            yield Feature(attribute.group, 3 * cosines, prior=0.3)
            yield Feature(attribute.group, np.log1p(log_ratios / 4), prior=0.1)
            if attribute.group != previous_group:
                # A similarity of 0 is uninformative if either account has few tokens.
                log_totals = np.log1p(a.totals[pairs.a]), np.log1p(b.totals[pairs.b])
                yield Feature(attribute.group, np.minimum(*log_totals))
                yield Feature(attribute.group, np.maximum(*log_totals))
            previous_group = attribute.group


def _build_token_index(
    attribute: AttributeFeature, networks: tuple[Network, Network]
) -> TokenIndex | None:
    """Return the index of `attribute`, or None if the networks have no token in common."""
    frames = [attribute.tokenise(network).drop_nulls() for network in networks]
    if any(frame.is_empty() for frame in frames):
        return None
    entries = (
        pl.concat(frame.with_columns(side=pl.lit(i, pl.Int8)) for i, frame in enumerate(frames))
        .group_by("side", "account", pl.col("token").hash())
        .agg(count=1 + pl.len().cast(pl.Float32).log())
        .sort("token", "side", "account")
    )
    sides, accounts, _, counts = (column.to_numpy() for column in entries)
    token_ids = entries["token"].rle_id().to_numpy()
    document_frequencies = np.bincount(token_ids)
    frequencies_b = np.bincount(token_ids, sides)
    is_common = (frequencies_b > 0) & (frequencies_b < document_frequencies)
    if not is_common.any():
        return None
    account_count = sum(network.account_count for network in networks)
    weights = counts * np.log1p(account_count / document_frequencies)[token_ids]
    columns = np.where(is_common, np.cumsum(is_common) - 1, -1)[token_ids]
    a, b = (
        _build_token_matrix(
            accounts[mask], columns[mask], counts[mask], weights[mask], network.account_count
        )
        for mask, network in zip((sides == 0, sides == 1), networks, strict=True)
    )
    inverse_frequencies = counts.sum() / np.bincount(token_ids, counts)[is_common]
    return TokenIndex(attribute, a, b, inverse_frequencies.astype(np.float32))


def _build_token_matrix(
    accounts: IntArray,
    columns: IntArray,
    counts: FloatArray,
    weights: FloatArray,
    account_count: int,
) -> TokenMatrix:
    """Build a matrix from its entries. Those with column -1 affect only the norms and totals."""
    norms = np.sqrt(np.bincount(accounts, weights**2, account_count))
    entries = pl.DataFrame(
        {
            "account": accounts,
            "column": columns,
            "count": counts,
            "weight": weights / norms[accounts],
        }
    ).filter(pl.col("column") >= 0)
    # Ranking is slow, so only the accounts that exceed MAX_TOKENS are ranked.
    token_counts = np.bincount(entries["account"], minlength=account_count)
    exceeds_limit = pl.Series(token_counts > MAX_TOKENS)[entries["account"]]
    is_top_token = pl.col("weight").rank("ordinal", descending=True).over("account") <= MAX_TOKENS
    entries = pl.concat(
        [entries.filter(~exceeds_limit), entries.filter(exceeds_limit).filter(is_top_token)]
    ).sort("account", maintain_order=True)
    offsets = np.searchsorted(entries["account"].to_numpy(), np.arange(account_count + 1))
    matrix = sparse.csr_array(
        (
            entries["weight"].to_numpy().astype(np.float32),
            entries["column"].to_numpy().astype(np.int32),
            offsets.astype(np.int32),
        ),
        shape=(account_count, columns.max() + 1),
    )
    totals = np.bincount(accounts, counts, account_count).astype(np.float32)
    return TokenMatrix(matrix, entries["count"].to_numpy().astype(np.float32), totals)


@njit(cache=True, nogil=True, error_model="numpy")
def _compare_tokens(
    arrays_a: tuple,
    arrays_b: tuple,
    inverse_frequencies: FloatArray,
    accounts_a: IntArray,
    accounts_b: IntArray,
) -> tuple[FloatArray, FloatArray]:
    """Return each sorted pair's cosine, and the log-likelihood ratio of one source against two.

    log_ratio = Σ min(count) · ln(1 + inverse_frequency · max(count) / (10 + max(total)))
    """
    offsets_a, tokens_a, weights_a, counts_a, totals_a = arrays_a
    offsets_b, tokens_b, weights_b, counts_b, totals_b = arrays_b
    cosines = np.zeros(len(accounts_a), np.float32)
    log_ratios = np.zeros(len(accounts_a), np.float32)
    entry_by_token = np.full(len(inverse_frequencies), -1, np.int32)
    for pair in range(len(accounts_a)):
        a, b = accounts_a[pair], accounts_b[pair]
        if offsets_a[a] == offsets_a[a + 1]:
            continue
        if pair == 0 or accounts_a[pair - 1] != a:
            for i in range(offsets_a[a], offsets_a[a + 1]):
                entry_by_token[tokens_a[i]] = i
        for j in range(offsets_b[b], offsets_b[b + 1]):
            i = entry_by_token[tokens_b[j]]
            if i >= offsets_a[a]:  # a lower index is a stale entry of an earlier account
                cosines[pair] += weights_a[i] * weights_b[j]
                fraction = max(counts_a[i], counts_b[j]) / (10 + max(totals_a[a], totals_b[b]))
                log_ratio = np.log(1 + inverse_frequencies[tokens_b[j]] * fraction)
                log_ratios[pair] += min(counts_a[i], counts_b[j]) * log_ratio
    return cosines, log_ratios
