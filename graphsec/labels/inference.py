"""Predict labels and scores for a stream of items, scoring each distinct input only once."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from graphsec.labels.model_store import TrainedModel
from graphsec.labels.models.base import ITEM_SCHEMA, AnyModel
from graphsec.labels.models.decisions import select_classes
from graphsec.schema.tables import NUMBER, TEXT
from graphsec.store import Store
from graphsec.utils.executors import LocalExecutor

CACHE_SIZE = 200_000  # distinct inputs, evicted first in, first out
PREDICTION_SCHEMA = pl.Schema({"label": TEXT, "score": NUMBER})


def score_items(
    store: Store, trained: TrainedModel, batches: Iterable[pl.DataFrame], executor: LocalExecutor
) -> Iterator[tuple[pl.DataFrame, int]]:
    """Yield chunks of `batches` with `label` and `score`, each with its number of cache misses."""
    model = trained.model
    chunks = _iter_chunks(model, batches)
    if (first_chunk := next(chunks, None)) is None:
        return  # skips `read_context`, which may read the entire graph
    model.read_context(store)
    # `itertools.tee` would retain dozens of consumed chunks in its buffer.
    pending_chunks: deque[tuple[pl.DataFrame, pl.DataFrame]] = deque()

    def iter_inputs() -> Iterator[Any]:
        for chunk, misses in chain([first_chunk], chunks):
            pending_chunks.append((chunk, misses))
            yield model.read_inputs(store, misses.select(*ITEM_SCHEMA)) if len(misses) else None

    cache = pl.DataFrame(schema={"key": pl.UInt64, **PREDICTION_SCHEMA})
    for predictions in executor.map(partial(_predict_labels, trained), iter_inputs()):
        chunk, misses = pending_chunks.popleft()
        cache = pl.concat([cache.tail(CACHE_SIZE), misses.select("key").hstack(predictions)])
        yield chunk.join(cache, on="key", maintain_order="left"), len(misses)


def _iter_chunks(
    model: AnyModel, batches: Iterable[pl.DataFrame]
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Yield each chunk with its cache `key`, and one of its rows for each uncached key."""
    key = pl.struct(["node"] if model.reads_neighbours else model.input_columns).hash()
    cached_keys = pl.DataFrame(schema={"key": pl.UInt64})
    for batch in batches:
        for chunk in batch.with_columns(key=key).iter_slices(model.chunk_size):
            distinct = chunk.unique("key", maintain_order=True)
            misses = distinct.join(cached_keys, on="key", how="anti", maintain_order="left")
            cached_keys = pl.concat([cached_keys, misses.select("key")]).tail(CACHE_SIZE)
            yield chunk, misses


def _predict_labels(trained: TrainedModel, inputs: Any) -> pl.DataFrame:
    if inputs is None:
        return pl.DataFrame(schema=PREDICTION_SCHEMA)
    settings, threshold = trained.manifest.settings, trained.manifest.threshold
    class_indices, scores = select_classes(trained.model.predict(inputs), settings, threshold)
    return pl.DataFrame([np.asarray(settings.classes)[class_indices], scores], PREDICTION_SCHEMA)
