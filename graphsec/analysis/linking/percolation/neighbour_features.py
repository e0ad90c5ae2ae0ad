"""Pair features from the two networks' edges and the current link probabilities."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from graphsec.analysis.linking.network import FloatArray, IntArray, Network
from graphsec.analysis.linking.percolation.adjacency import (
    IN,
    MUTUAL,
    OUT,
    Adjacency,
    build_adjacency,
)
from graphsec.analysis.linking.percolation.candidates import (
    compute_dot_products,
    find_top_pairs,
    get_csr_arrays,
)
from graphsec.analysis.linking.percolation.common_neighbours import (
    RATIO_COLUMNS,
    SUM_COLUMNS,
    KernelInput,
    aggregate_common_neighbours,
)
from graphsec.analysis.linking.percolation.model import Feature
from graphsec.analysis.linking.percolation.pairs import Pairs

# These names are stored in a link's `evidence`.
NEIGHBOUR_GROUP, STRUCTURE_GROUP = "friends", "place in the network"
SEARCH_COST_PER_EDGE = 40


class NetworkStatistics:
    """The matrices and account statistics of one network that are constant across rounds."""

    def __init__(self, adjacency: Adjacency, seed_accounts: IntArray) -> None:
        self.adjacency, self.seed_accounts = adjacency, seed_accounts
        _, neighbours, directions, similarities, degrees = adjacency
        self.matrix = adjacency.build_matrix()
        self.rarities = 1 / np.log(2 + degrees)
        log_similarities = np.log(similarities)
        account_means = adjacency.repeat_by_edge(adjacency.average_by_account(log_similarities))
        self.strengths = (log_similarities - account_means).astype(np.float32)
        scales = 1 / np.sqrt(np.maximum(degrees, 1))
        self.normalised_matrix = adjacency.build_matrix(
            np.sqrt(similarities) * scales[neighbours] * adjacency.repeat_by_edge(scales)
        )
        self.directed_matrices = {
            "mutual": adjacency.build_matrix(directions == MUTUAL),
            "out": adjacency.build_matrix(directions != IN),
            "in": adjacency.build_matrix(directions != OUT),
        }
        self.log_degrees = {
            "total": np.log1p(degrees),
            "in": np.log1p(self.directed_matrices["in"].sum(axis=1)),
            "out": np.log1p(self.directed_matrices["out"].sum(axis=1)),
        }
        statistics = {
            "degree": self.log_degrees["total"],
            "similarity": np.log(adjacency.average_by_account(similarities) + 0.01),
            "neighbour_degree": adjacency.average_by_account(self.log_degrees["total"][neighbours]),
            "mutual_fraction": adjacency.average_by_account(directions == MUTUAL),
            "out_fraction": adjacency.average_by_account(directions == OUT),
        }
        self.z_scores = {name: self.compute_z_scores(values) for name, values in statistics.items()}

    def compute_z_scores(self, values: FloatArray) -> FloatArray:
        """Standardise `values` on the seeds, which are the same people in both networks."""
        seed_values = values[self.seed_accounts]
        return ((values - seed_values.mean()) / (seed_values.std() + 0.05)).astype(np.float32)


class NeighbourIndex:
    """The statistics of both networks, and their edge retention as estimated among the seeds."""

    def __init__(self, networks: tuple[Network, Network], seeds: IntArray) -> None:
        self.sides = [
            NetworkStatistics(build_adjacency(network), seeds[:, side])
            for side, network in enumerate(networks)
        ]
        subgraphs = [side.matrix[side.seed_accounts][:, side.seed_accounts] for side in self.sides]
        common_count = subgraphs[0].multiply(subgraphs[1]).sum()
        self.edge_retentions = [
            float((common_count + 3) / (subgraph.sum() + 6)) for subgraph in subgraphs
        ]


class RoundStatistics:
    """The account statistics of one network that depend on the current links."""

    def __init__(
        self,
        network: NetworkStatistics,
        link_probabilities: FloatArray,
        edge_retention: float,
        projection: FloatArray,
    ) -> None:
        self.network = network
        adjacency, matrix = network.adjacency, network.matrix
        self.kernel_input = KernelInput(
            adjacency, network.strengths, network.rarities, link_probabilities, edge_retention
        )
        self.linked_degrees = matrix @ link_probabilities
        # The log-likelihood ratio of a pair with no common neighbours.
        self.baseline_log_ratios = matrix @ np.log1p(-edge_retention * link_probabilities)
        self.rarity_norms = np.sqrt(matrix @ (link_probabilities * network.rarities**2) + 0.02)
        squared_similarities = adjacency.build_matrix(adjacency.similarities**2)
        self.similarity_norms = np.sqrt(squared_similarities @ link_probabilities + 0.002)
        self.directed_linked_degrees = {
            direction: directed_matrix @ link_probabilities
            for direction, directed_matrix in network.directed_matrices.items()
        }
        self.log_degrees = network.log_degrees | {
            "linked_mutual": np.log1p(self.directed_linked_degrees["mutual"])
        }
        self.z_scores = network.z_scores | {
            "linked_degree": network.compute_z_scores(np.log1p(self.linked_degrees))
        }
        one_hop = network.normalised_matrix @ projection
        two_hops = network.normalised_matrix @ one_hop
        self.hop_embeddings = [_normalise_rows(one_hop), _normalise_rows(two_hops)]


class NeighbourFeatures:
    """The structural features of one round. A larger `projection_size` reduces their variance."""

    def __init__(
        self, index: NeighbourIndex, links: Pairs, projection_size: int, rng: np.random.Generator
    ) -> None:
        shape = [len(side.rarities) for side in index.sides]
        self.links = sparse.csr_array((links.probability, (links.a, links.b)), shape=shape)
        link_probabilities = [np.minimum(self.links.sum(axis=axis), 1) for axis in (1, 0)]
        # A Gaussian random projection, in which both accounts of a link have the same vector. Sums
        # of these vectors compare multi-hop neighbourhoods that are too large to enumerate.
        vectors = rng.standard_normal((shape[1], projection_size), np.float32)
        vectors /= np.sqrt(np.maximum(link_probabilities[1], 0.3))[:, None]
        projections = self.links @ vectors, link_probabilities[1][:, None] * vectors
        self.a, self.b = map(
            RoundStatistics,
            index.sides,
            link_probabilities,
            index.edge_retentions,
            projections,
            strict=True,
        )

    def find_candidates(
        self, availability_a: FloatArray, availability_b: FloatArray, count: int
    ) -> IntArray:
        """Return the keys of each account's top `count` pairs by cosine of linked neighbours."""
        a, b = self.a.network, self.b.network
        links = sparse.diags_array(a.rarities) @ self.links @ sparse.diags_array(b.rarities)
        return find_top_pairs(
            a.matrix @ links,
            b.matrix,
            availability_a / np.hypot(self.a.rarity_norms, 0.3),
            availability_b / np.hypot(self.b.rarity_norms, 0.3),
            count,
            SEARCH_COST_PER_EDGE * (a.matrix.nnz + b.matrix.nnz),
        )

    def iter_features(self, pairs: Pairs) -> Iterator[Feature]:
        """Yield the overlap, likelihood ratio and structure features of `pairs`."""
        columns = aggregate_common_neighbours(
            self.a.kernel_input, self.b.kernel_input, get_csr_arrays(self.links), *pairs
        ).T.copy()
        sums = dict(zip(SUM_COLUMNS, columns, strict=False))
        yield from self._iter_overlap_features(sums, pairs)
        for side, statistics in enumerate([self.a, self.b]):
            accounts = pairs.get_accounts(side)
            start = len(SUM_COLUMNS) + side * len(RATIO_COLUMNS)
            global_ratio, local_ratio, cavity_ratio, coverage_ratio = (
                columns[start : start + len(RATIO_COLUMNS)]
                + statistics.baseline_log_ratios[accounts]
            )
            for log_ratio in (global_ratio, local_ratio, cavity_ratio):
                yield Feature(NEIGHBOUR_GROUP, _compress_range(log_ratio, 4) / 2, prior=0.2)
            yield Feature(NEIGHBOUR_GROUP, _compress_range(global_ratio, 30) / 3)
            yield Feature(NEIGHBOUR_GROUP, _compress_range(coverage_ratio, 8) / 2)
            linked_degrees = statistics.linked_degrees[accounts]
            yield Feature(NEIGHBOUR_GROUP, _compute_log_excess(linked_degrees, sums["all"]))
        yield from self._iter_structure_features(pairs)

    def _iter_overlap_features(
        self, sums: dict[str, FloatArray], pairs: Pairs
    ) -> Iterator[Feature]:
        """Yield the counts and cosines of common neighbours."""
        for name in ("all", "seeds", "mutual", "out", "in"):
            yield Feature(NEIGHBOUR_GROUP, np.log1p(sums[name]))
        for direction in self.a.directed_linked_degrees:
            degrees_a = self.a.directed_linked_degrees[direction][pairs.a]
            degrees_b = self.b.directed_linked_degrees[direction][pairs.b]
            norms = np.sqrt((degrees_a + 0.5) * (degrees_b + 0.5))
            yield Feature(NEIGHBOUR_GROUP, 3 * sums[direction] / norms)
            yield Feature(NEIGHBOUR_GROUP, _compute_log_excess(degrees_a, sums[direction]))
            yield Feature(NEIGHBOUR_GROUP, _compute_log_excess(degrees_b, sums[direction]))
        for name in ("strength_a", "strength_b", "strength_product"):
            yield Feature(NEIGHBOUR_GROUP, np.arcsinh(sums[name]))
        for name, norms_a, norms_b in [
            ("rarity", self.a.rarity_norms, self.b.rarity_norms),
            ("similarity", self.a.similarity_norms, self.b.similarity_norms),
        ]:
            yield Feature(NEIGHBOUR_GROUP, np.log1p(10 * sums[name]))
            norms = norms_a[pairs.a] * norms_b[pairs.b]
            yield Feature(NEIGHBOUR_GROUP, 3 * sums[name] / norms, prior=0.3)
        for hop_a, hop_b in [(1, 1), (0, 1), (1, 0)]:
            cosines = compute_dot_products(
                self.a.hop_embeddings[hop_a], self.b.hop_embeddings[hop_b], pairs.a, pairs.b
            )
            yield Feature(NEIGHBOUR_GROUP, -np.log(1.02 - cosines))

    def _iter_structure_features(self, pairs: Pairs) -> Iterator[Feature]:
        """Yield comparisons of the two accounts' degrees and standardised statistics."""
        for name in self.a.log_degrees:
            a, b = self.a.log_degrees[name][pairs.a], self.b.log_degrees[name][pairs.b]
            yield Feature(STRUCTURE_GROUP, a)
            yield Feature(STRUCTURE_GROUP, b)
            yield Feature(STRUCTURE_GROUP, np.abs(a - b))
        for name in self.a.z_scores:
            a, b = self.a.z_scores[name][pairs.a], self.b.z_scores[name][pairs.b]
            yield Feature(STRUCTURE_GROUP, np.sqrt(0.25 + (a - b) ** 2))
            yield Feature(STRUCTURE_GROUP, np.sqrt(1 + (a + b) ** 2) / 2)


def _compress_range(values: FloatArray, scale: float) -> FloatArray:
    """Return scale · asinh(values / scale), which discounts correlated common neighbours."""
    return scale * np.arcsinh(values / scale)


def _compute_log_excess(degrees: FloatArray, common_counts: FloatArray) -> FloatArray:
    """Return ln(1 + the number of linked neighbours that are not common neighbours)."""
    return np.log1p(np.maximum(degrees - common_counts, 0))


def _normalise_rows(matrix: FloatArray) -> FloatArray:
    return matrix / (np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None] + 1e-12)
