"""A pretrained transformer encoder with a classification head."""

import threading
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import torch
import transformers
from torch import Tensor, nn

from graphsec.errors import InputError
from graphsec.labels.models import torch_utils
from graphsec.text.tokenisation import HAN_RANGES, LINK_PATTERN, STOP_WORDS, tokenise_text

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CHINESE_ENCODER = "google-bert/bert-base-chinese"
CHINESE_LAYER_COUNT = 4  # of 12; the cost is then similar to that of the multilingual encoder
MAX_OTHER_LANGUAGE_FRACTION = 0.05  # of the texts, for a monolingual encoder

MAX_TOKENS = 96  # per text
TRAINING_TOKEN_BUDGET = 300_000  # determines the number of epochs
MAX_CPU_TOKENS = 700_000  # per epoch; a larger training set is subsampled
MAX_EPOCHS = 4
RARE_CLASS_RATIO = 0.25  # relative to the size of the largest class
MAX_TRAINABLE_LAYERS = 6
BATCH_SIZE = 32
_TOKENISER_LOCK = threading.Lock()  # Dask's threads share a tokeniser, which is not thread-safe


def select_default_encoder(texts: pl.Series) -> tuple[str, int | None]:
    """Return an encoder for the language of `texts`, and its layer count, or None for all."""
    texts = texts.gather_every(len(texts) // 2_000 + 1)
    is_chinese = texts.str.contains(f"[{HAN_RANGES}]") & ~texts.str.contains(r"\p{Hiragana}")
    if np.mean(~is_chinese.to_numpy()) <= MAX_OTHER_LANGUAGE_FRACTION:
        return CHINESE_ENCODER, CHINESE_LAYER_COUNT
    has_non_ascii_letter = texts.str.contains(r"[\p{L}&&[^a-zA-Z]]").to_numpy()
    word_lists = ([word for word in tokenise_text(text) if word.isalpha()] for text in texts)
    lacks_stop_words = [
        len(words) > 7 and STOP_WORDS.isdisjoint(set(words) - {"rt"}) for words in word_lists
    ]
    is_english = np.mean(has_non_ascii_letter | lacks_stop_words) <= MAX_OTHER_LANGUAGE_FRACTION
    return ENGLISH_ENCODER if is_english else MULTILINGUAL_ENCODER, None


class EncoderClassifier(nn.Module):
    """A linear classifier on the mean of the token states. `source` is a hub name or directory."""

    def __init__(self, source: str, class_count: int, layer_count: int | None = None) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.backbone = transformers.AutoModel.from_pretrained(
                source,
                use_safetensors=True,
                trust_remote_code=False,
                dtype=torch.float32,
                attn_implementation="eager",  # trains faster than fused attention on short texts
                **({"num_hidden_layers": layer_count} if layer_count else {}),
            )
            self.tokeniser = transformers.AutoTokenizer.from_pretrained(
                source, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot load the encoder '{source}'; check the name and the connection, or set "
                "`encoder` to a directory that contains a model with safetensors weights."
            ) from error
        self.head = nn.Linear(self.backbone.config.hidden_size, class_count)

    def fit(self, texts: pl.Series, targets: np.ndarray, seed: int) -> None:
        """Fine-tune the top layers and the head."""
        layer_count = self._freeze_lower_layers()
        for module in self.backbone.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0  # slow on a CPU, and of little benefit in so few epochs
        forward, lengths = self._encode_inputs(texts)
        sample = sample_training_rows(lengths, targets, seed)
        loss_function = torch_utils.create_balanced_loss(targets[sample], self.head.out_features)
        torch_utils.train_network(
            self,
            lambda rows: loss_function(forward(sample[rows]), rows),
            len(sample),
            epochs=int(np.clip(round(TRAINING_TOKEN_BUDGET / lengths.sum()), 1, MAX_EPOCHS)),
            batch_size=BATCH_SIZE,
            # A wider or deeper encoder needs a lower learning rate.
            learning_rate=0.48 / max(self.head.in_features * layer_count, 768),
            seed=seed,
            lengths=lengths[sample],
        )

    def _freeze_lower_layers(self) -> int:
        """Freeze all but the top `MAX_TRAINABLE_LAYERS` layers, and return the number of layers.

        The lowest layer is always frozen, unless it is the only one.
        """
        stacks = (module for module in self.backbone.modules() if isinstance(module, nn.ModuleList))
        layers = max(stacks, key=len, default=nn.ModuleList([self.backbone]))
        self.backbone.requires_grad_(False)
        layers[-int(np.clip(len(layers) - 1, 1, MAX_TRAINABLE_LAYERS)) :].requires_grad_(True)
        return len(layers)

    def compute_logits(self, texts: pl.Series) -> np.ndarray:
        forward, lengths = self._encode_inputs(texts)
        with torch_utils.use_mixed_precision():  # around all batches, to cast the weights once
            return torch_utils.run_inference(
                self, forward, len(texts), batch_size=2 * BATCH_SIZE, lengths=lengths
            )

    def _encode_inputs(self, texts: pl.Series) -> tuple[torch_utils.BatchFunction, np.ndarray]:
        """Return a function that computes the logits for rows of `texts`, and their lengths."""
        texts = texts.fill_null("").str.head(20 * MAX_TOKENS).str.replace_all(LINK_PATTERN, "http")
        with _TOKENISER_LOCK:
            tokens = self.tokeniser(list(texts), truncation=True, max_length=MAX_TOKENS).input_ids
        lengths = np.array([len(row) for row in tokens])

        def forward(rows: np.ndarray) -> Tensor:
            # Padding to a multiple limits the number of shapes for which CPU kernels are compiled.
            batch = self.tokeniser.pad(
                {"input_ids": [tokens[row] for row in rows]},
                pad_to_multiple_of=4,
                return_tensors="pt",
            ).to(torch_utils.get_device())
            with torch_utils.use_mixed_precision():
                states = self.backbone(**batch).last_hidden_state
            mask = batch["attention_mask"][..., None]
            with torch.autocast(torch_utils.get_device().type, enabled=False):
                return self.head((states.float() * mask).sum(1) / mask.sum(1))

        return forward, lengths

    def save(self, directory: Path) -> None:
        self.backbone.save_pretrained(directory)
        self.tokeniser.save_pretrained(directory)
        torch_utils.save_weights(self.head, directory / "head.safetensors")

    @classmethod
    def load(cls, directory: Path, class_count: int) -> Self:
        classifier = cls(str(directory), class_count)
        torch_utils.load_weights(classifier.head, directory / "head.safetensors")
        return classifier


def sample_training_rows(lengths: np.ndarray, targets: np.ndarray, seed: int) -> np.ndarray:
    """Return the row indices of one epoch.

    Rare classes are oversampled twice, because a few heavily weighted rows give noisy gradients.
    On a CPU, rows are drawn from the classes round-robin, up to `MAX_CPU_TOKENS` in total.
    """
    class_sizes = np.bincount(targets)
    repeats = np.where(class_sizes < RARE_CLASS_RATIO * class_sizes.max(), 2, 1)
    rows = np.repeat(np.arange(len(targets)), repeats[targets])
    if torch_utils.get_device().type != "cpu":
        return rows
    rng = np.random.default_rng(seed)
    ranks_in_class = np.empty(len(rows))
    for target, size in enumerate(np.bincount(targets[rows])):
        ranks_in_class[targets[rows] == target] = rng.permutation(size)
    rows = rows[np.argsort(ranks_in_class, kind="stable")]
    return np.sort(rows[np.cumsum(lengths[rows]) <= MAX_CPU_TOKENS])
