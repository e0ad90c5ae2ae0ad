"""The base class of the models that classify a post by its text."""

import numpy as np
import polars as pl

from graphsec.labels.models.base import Model, Reasons
from graphsec.labels.models.probabilities import compute_log_odds
from graphsec.store import Store
from graphsec.text.tokenisation import HAN_RANGES, tokenise_text

MAX_EXPLAINED_TOKENS = 100  # per text; each distinct token costs one prediction


class TextModel(Model[pl.DataFrame]):
    """A model whose inputs are the item rows themselves."""

    def read_inputs(self, store: Store, items: pl.DataFrame) -> pl.DataFrame:
        return items

    def explain_predictions(self, inputs: pl.DataFrame, targets: np.ndarray) -> list[Reasons]:
        """Weight each word by occlusion: the decrease in the target's log-odds without it."""
        reasons = []
        for item, target in zip(inputs.iter_slices(1), targets, strict=True):
            tokens = tokenise_text(item["text"][0] or "")[:MAX_EXPLAINED_TOKENS]
            words = list(dict.fromkeys(tokens))
            token_lists = [[token for token in tokens if token != word] for word in [None, *words]]
            variants = item.drop("text").join(_join_tokens(token_lists), how="cross")
            log_odds = compute_log_odds(self.predict(variants)[:, target])
            reasons.append(list(zip(words, (log_odds[0] - log_odds[1:]).tolist(), strict=True)))
        return reasons


def _join_tokens(token_lists: list[list[str]]) -> pl.DataFrame:
    """Return a `text` column, with a space after each token that is not Chinese."""
    texts = pl.Series("text", [" ".join(tokens) for tokens in token_lists])
    return texts.str.replace_all(f"([{HAN_RANGES}]) ", "$1").to_frame()
