"""The training loop, inference loop and weight files that all torch models share."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from graphsec import progress

# Computes a network's output or loss for the examples at some row indices.
type BatchFunction = Callable[[np.ndarray], Tensor]

WARMUP_FRACTION = 0.1  # of the steps
WEIGHT_DECAY = 0.01
MIN_STEPS = 150
MAX_EPOCHS = 20


def get_device() -> torch.device:
    """Return the accelerator if one is available, or else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def to_tensor(array: np.ndarray) -> Tensor:
    return torch.tensor(array, device=get_device())


def use_mixed_precision() -> torch.autocast:
    """Return a bfloat16 autocast context, disabled on hardware that would have to emulate it."""
    device_type = get_device().type
    if device_type == "cuda":
        is_supported = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_supported = device_type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device_type, torch.bfloat16, enabled=is_supported)


def compute_epoch_count(example_count: int, batch_size: int, min_epochs: int) -> int:
    """Return `min_epochs`, increased up to `MAX_EPOCHS` if it gives fewer than `MIN_STEPS`."""
    steps_per_epoch = math.ceil(example_count / batch_size)
    return max(min_epochs, min(math.ceil(MIN_STEPS / steps_per_epoch), MAX_EPOCHS))


def create_balanced_loss(
    targets: np.ndarray, class_count: int
) -> Callable[[Tensor, np.ndarray], Tensor]:
    """Return a function of logits and their row indices: the class-balanced cross-entropy."""
    weights = len(targets) / class_count / np.bincount(targets)[targets].astype(np.float32)

    def compute_loss(logits: Tensor, rows: np.ndarray) -> Tensor:
        losses = nn.functional.cross_entropy(logits, to_tensor(targets[rows]), reduction="none")
        return (losses * to_tensor(weights[rows])).mean()

    return compute_loss


def train_network(
    network: nn.Module,
    compute_loss: BatchFunction,
    example_count: int,
    *,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    seed: int = 0,
    lengths: np.ndarray | None = None,
) -> None:
    """Minimise `compute_loss` by AdamW, with linear warm-up and decay of `learning_rate`.

    `seed` determines the batches. To fix the initial weights and dropout too, call
    `torch.manual_seed` before constructing `network`. With sequence `lengths`, examples of similar
    length are batched together to reduce padding.
    """
    network.to(get_device()).train()
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(
        parameters, lr=learning_rate, weight_decay=WEIGHT_DECAY, fused=True
    )
    step_count = epochs * math.ceil(example_count / batch_size)
    scheduler = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min((step + 1) / (WARMUP_FRACTION * step_count), 1 - step / step_count),
    )
    rng = np.random.default_rng(seed)
    with progress.show_progress("Training", step_count) as advance:
        for _ in range(epochs):
            for rows in _create_batches(example_count, batch_size, lengths, rng):
                optimiser.zero_grad()
                compute_loss(rows).backward()
                nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
                optimiser.step()
                scheduler.step()
                advance(1)
    network.eval()


def _create_batches(
    example_count: int, batch_size: int, lengths: np.ndarray | None, rng: np.random.Generator
) -> list[np.ndarray]:
    order = rng.permutation(example_count)
    if lengths is not None:
        order = order[np.argsort(lengths[order] * rng.uniform(0.85, 1.15, example_count))]
    starts = rng.permutation(range(0, example_count, batch_size))
    return [order[start : start + batch_size] for start in starts]


def run_inference(
    network: nn.Module,
    forward: BatchFunction,
    example_count: int,
    *,
    batch_size: int,
    lengths: np.ndarray | None = None,
) -> np.ndarray:
    """Return the output of `forward` for all examples, in order. `example_count` must not be 0."""
    network.to(get_device()).eval()
    order = np.arange(example_count) if lengths is None else np.argsort(lengths, kind="stable")
    with torch.no_grad():
        outputs = [
            forward(order[start : start + batch_size]).float().cpu()
            for start in range(0, example_count, batch_size)
        ]
    return torch.cat(outputs).numpy()[np.argsort(order)]


def save_weights(network: nn.Module, path: Path) -> None:
    """Write the state dict of `network` as a safetensors file.

    A key is the dotted path of attribute names. A module's optional class attribute `stored_keys`
    maps the names of its submodules to the names that replace them in the file.
    """
    tensors = {
        _get_stored_key(network, key): tensor.cpu().contiguous()
        for key, tensor in network.state_dict().items()
    }
    save_file(tensors, path)


def load_weights(network: nn.Module, path: Path) -> None:
    """Load the file that `save_weights` wrote, and prepare `network` for inference."""
    keys = {_get_stored_key(network, key): key for key in network.state_dict()}
    network.load_state_dict({keys[key]: tensor for key, tensor in load_file(path).items()})
    network.to(get_device()).eval()


def _get_stored_key(module: nn.Module, key: str) -> str:
    name, _, remainder = key.partition(".")
    if not remainder:
        return name
    stored_name = getattr(module, "stored_keys", {}).get(name, name)
    return f"{stored_name}.{_get_stored_key(module.get_submodule(name), remainder)}"
