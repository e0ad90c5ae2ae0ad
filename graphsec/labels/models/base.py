"""The interface between the models and the code that trains, evaluates and applies them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import polars as pl

from graphsec.schema.tables import COUNT
from graphsec.store import Store

# The schema of the posts, roots or users to label. For a user, only `node` is not null.
ITEM_SCHEMA = {
    "node": pl.Int64(),
    "text": pl.String(),
    "event": pl.String(),
    "event_category": pl.String(),
}

# The explanation of one prediction: each word or feature, with its weight.
type Reasons = list[tuple[str, float]]


@dataclass(frozen=True)
class Settings:
    """The arguments of a model's constructor. The field names are keys in `model.json`.

    Attributes:
        task: The name of the task.
        classes: The sorted class names.
        flagged: The positive classes.
        seed: The seed of the splits and the initial weights.
        encoder: A pretrained encoder's name on the model hub, or its directory.
        words: The user's list of abnormal words.
        first_minutes: For early detection, the maximum delay of a post after its root.
        first_posts: For early detection, the maximum number of posts per tree.
    """

    task: str
    classes: tuple[str, ...]
    flagged: tuple[str, ...]
    seed: int = 0
    encoder: str | None = None
    words: tuple[str, ...] = ()
    first_minutes: float | None = None
    first_posts: int | None = None

    @property
    def positive_mask(self) -> np.ndarray:
        """A Boolean array over `classes` that is true for the positive classes."""
        return np.isin(self.classes, self.flagged)


class Model[Inputs](ABC):
    """A classifier of posts, roots or users.

    Training calls `read_context`, `read_inputs`, `fit` and `save`. Annotation calls `load` and
    `read_context`, then `read_inputs` and `predict` for each chunk of items. Only the two `read_`
    methods access the store, so the others can be tested without a database.
    """

    # The optional fields of `Settings` that the model uses. Setting any other is an error.
    optional_settings: ClassVar[tuple[str, ...]] = ()
    # Whether a score depends on other nodes, so that every load invalidates it.
    reads_neighbours: ClassVar[bool] = False
    # Whether `fit` after `load` continues from the loaded weights.
    supports_fine_tuning: ClassVar[bool] = False
    # Items that are equal in these columns are scored once, unless `reads_neighbours` is true.
    input_columns: ClassVar[tuple[str, ...]] = ("text",)
    # The maximum number of items per call of `read_inputs` and `predict` during annotation.
    chunk_size: ClassVar[int] = 50_000

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def read_context(self, store: Store) -> None:
        """Read the graph-wide data, labelled or not, that the model needs. The default is none."""
        return

    @abstractmethod
    def read_inputs(self, store: Store, items: pl.DataFrame) -> Inputs:
        """Return the model inputs for `items`, a frame in `ITEM_SCHEMA`, in row order."""

    @abstractmethod
    def fit(self, inputs: Inputs, targets: np.ndarray) -> None:
        """Fit the model. `targets` are indices into `settings.classes`, and include every class."""

    @abstractmethod
    def predict(self, inputs: Inputs) -> np.ndarray:
        """Return probabilities, with a row per item and a column per class."""

    def predict_stages(self, inputs: Inputs) -> dict[str, np.ndarray]:
        """Return the probabilities of each intermediate stage by name, for `Graph.evaluate`."""
        return {}

    @abstractmethod
    def explain_predictions(self, inputs: Inputs, targets: np.ndarray) -> list[Reasons]:
        """Return each item's evidence for its class in `targets`."""

    @abstractmethod
    def save(self, directory: Path) -> None:
        """Write the fitted parameters to the existing `directory`, without using pickle."""

    @abstractmethod
    def load(self, directory: Path) -> None:
        """Read the parameters that `save` wrote to `directory`."""


type AnyModel = Model[Any]


def sample_posts(store: Store, size: int) -> pl.DataFrame:
    """Return up to about `size` posts, with `ITEM_SCHEMA` columns and their sampling `weight`."""
    return store.read_columns("labels/sample_posts", ITEM_SCHEMA | {"weight": COUNT}, size=size)
