"""Explain predictions by their words, attention weights or features."""

import re
from typing import Any

import numpy as np
import polars as pl

from graphsec.errors import InputError
from graphsec.labels import items, model_store
from graphsec.labels.models.base import ITEM_SCHEMA, AnyModel, Reasons
from graphsec.labels.models.decisions import select_classes
from graphsec.labels.models.text.rules import RuleMatrixModel
from graphsec.options.labels import WhyOptions
from graphsec.schema.tables import NUMBER, TEXT
from graphsec.schema.tasks import ANOMALY, Task
from graphsec.store import Store

SUMMARY_REASON_COUNT = 5
_NULL_REASONS: list[Any] = [(None, None)]  # an item without reasons still gets a row
_WORD_CHARACTER = re.compile(r"\w")


def explain_items(store: Store, task: Task, options: WhyOptions) -> pl.DataFrame:
    """Return a row for each of an item's `options.top` reasons, by descending absolute weight."""
    trained = model_store.load_current_model(store.directory, task)
    rows = items.resolve_items(store, task, options.ids)
    if task.items == "posts" and len(without_text := rows.filter(~items.HAS_TEXT)):
        raise InputError(f"{without_text['uid'][0]} has no text, so no model labels it.")
    model, manifest = trained.model, trained.manifest
    model.read_context(store)
    inputs = model.read_inputs(store, rows.select(*ITEM_SCHEMA))
    targets, scores = select_classes(model.predict(inputs), manifest.settings, manifest.threshold)
    item_reasons = model.explain_predictions(inputs, targets)
    records = [
        (uid, manifest.settings.classes[target], score, reason, weight)
        for uid, target, score, reasons in zip(
            rows["uid"], targets, scores, item_reasons, strict=True
        )
        for reason, weight in _select_top_reasons(reasons, options.top) or _NULL_REASONS
    ]
    schema = {"uid": TEXT, "label": TEXT, "score": NUMBER, "reason": TEXT, "weight": NUMBER}
    return pl.DataFrame(records, schema, orient="row")


def _select_top_reasons(reasons: Reasons, count: int) -> Reasons:
    return sorted(reasons, key=lambda reason: -abs(reason[1]))[:count]


def summarise_reasons(store: Store, model: AnyModel, rows: pl.DataFrame) -> pl.Series:
    """Return each item's strongest reasons for its most probable positive class, as one string.

    `rows` has the columns of `ITEM_SCHEMA`. Reasons that are only punctuation are omitted.
    """
    model.read_context(store)
    inputs = model.read_inputs(store, rows.select(*ITEM_SCHEMA))
    targets = np.where(model.settings.positive_mask, model.predict(inputs), -1).argmax(axis=1)
    summaries = []
    for reasons in model.explain_predictions(inputs, targets):
        evidence = [pair for pair in reasons if pair[1] > 0 and _WORD_CHARACTER.search(pair[0])]
        top_reasons = _select_top_reasons(evidence, SUMMARY_REASON_COUNT)
        summaries.append(", ".join(name for name, _ in top_reasons))
    return pl.Series(summaries)


def read_rule_matrix(store: Store) -> pl.DataFrame:
    """Return the rule matrix of the current anomaly model, by ascending tendency."""
    model = model_store.load_current_model(store.directory, ANOMALY).model
    if not isinstance(model, RuleMatrixModel):
        raise InputError(
            "The anomaly model has no rule matrix; use `Graph.train` with the model 'rules'."
        )
    return model.matrix.sort("tendency", "token", nulls_last=False)
