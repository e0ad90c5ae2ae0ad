"""The trajectory labeller (doi:10.23967/j.rimni.2019.12.001): a 1-D CNN over position windows.

It is trained on the first network, with one class per account, and applied to the trajectories of
the second. The two networks need not overlap in time.
"""

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from graphsec import progress
from graphsec.analysis.linking.network import HOUR_MS, FloatArray, Network
from graphsec.analysis.linking.percolation.tokens import hash_grid_cell
from graphsec.errors import InputError

CELL_SIZES_KM = (0.1, 2, 30)
WINDOW_SIZE = 6  # positions
EMBEDDING_SIZE = 64
BUCKET_COUNT = 1 << 15  # tokens are hashed, which bounds the number of parameters
BATCH_SIZE = 256
EPOCH_COUNT = 6
MIN_STEPS, MAX_STEPS = 100, 5_000


class TrajectoryLabeller(nn.Module):
    """Encodes windows (batch, WINDOW_SIZE, tokens) as vectors (batch, EMBEDDING_SIZE).

    An account's logit is the dot product of that vector and the account's embedding.
    """

    def __init__(self, account_count: int) -> None:
        super().__init__()
        self.token_embedding = nn.Embedding(BUCKET_COUNT, EMBEDDING_SIZE, sparse=True)
        self.convolution = nn.Conv1d(EMBEDDING_SIZE, EMBEDDING_SIZE, kernel_size=3, padding=1)
        self.account_embedding = nn.Embedding(account_count, EMBEDDING_SIZE, sparse=True)
        # Small initial weights keep the contribution of unseen tokens near 0.
        nn.init.normal_(self.token_embedding.weight, std=0.01)
        nn.init.normal_(self.account_embedding.weight, std=0.01)

    def forward(self, windows: Tensor) -> Tensor:
        embeddings = self.token_embedding(windows)
        sequence = nn.functional.dropout1d(embeddings.flatten(0, 1), 0.3, self.training)
        sequence = sequence.view_as(embeddings).sum(dim=2).transpose(1, 2)
        return (sequence + self.convolution(sequence).relu()).mean(dim=2)


def embed_trajectories(
    networks: tuple[Network, Network], random_seed: int
) -> tuple[FloatArray, FloatArray]:
    """Return one vector per account of each network. A pair's dot product is its mean logit."""
    if any(network.positions.is_empty() for network in networks):
        raise InputError(
            "`trajectories=True` requires check-ins or geotagged posts in both networks."
        )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(random_seed)
        model = TrajectoryLabeller(networks[0].account_count)
        _train_model(model, *_build_windows(networks[0]))
    accounts, windows = _build_windows(networks[1])
    with torch.no_grad():
        vectors = torch.cat([model.eval()(batch) for batch in windows.split(16 * BATCH_SIZE)])
        sums = torch.zeros(networks[1].account_count, EMBEDDING_SIZE)
        sums.index_add_(0, accounts, vectors)
        means = sums / accounts.bincount(minlength=len(sums)).clamp(min=1)[:, None]
    return model.account_embedding.weight.detach().numpy(), means.numpy()


def _build_windows(network: Network) -> tuple[Tensor, Tensor]:
    """Return each position's account, and the window that starts there and wraps around."""
    positions = network.positions.sort("account", "time")
    hour_token = (pl.col("time") // HOUR_MS % 24).hash()
    expressions = [*(hash_grid_cell(size_km) for size_km in CELL_SIZES_KM), hour_token]
    tokens = np.column_stack([positions.select(token % BUCKET_COUNT) for token in expressions])
    accounts = positions["account"].to_numpy()
    starts = np.searchsorted(accounts, accounts)[:, None]
    lengths = np.bincount(accounts)[accounts][:, None]
    rows = starts + (np.arange(len(accounts))[:, None] - starts + np.arange(WINDOW_SIZE)) % lengths
    return torch.tensor(accounts.astype(np.int64)), torch.tensor(tokens.astype(np.int32)[rows])


def _train_model(model: TrajectoryLabeller, accounts: Tensor, windows: Tensor) -> None:
    """Minimise one-vs-rest binary cross-entropy, with in-batch negative sampling."""
    embedding_weights = [model.token_embedding.weight, model.account_embedding.weight]
    optimisers = [
        torch.optim.SparseAdam(embedding_weights, lr=0.02),
        torch.optim.Adam(model.convolution.parameters(), lr=0.001),
    ]
    step_count = int(np.clip(EPOCH_COUNT * len(accounts) // BATCH_SIZE, MIN_STEPS, MAX_STEPS))
    for _ in progress.track_items(range(step_count), "Training the trajectory labeller"):
        rows = torch.randint(len(accounts), (BATCH_SIZE,))
        logits = model(windows[rows]) @ model.account_embedding(accounts[rows]).T
        targets = (accounts[rows, None] == accounts[rows]).float()
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, targets, pos_weight=BATCH_SIZE / targets.sum(dim=0)
        )
        model.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
