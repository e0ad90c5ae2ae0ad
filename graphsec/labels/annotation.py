"""Score all items of the graph, one range of node ids at a time, in constant memory."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass

import polars as pl

from graphsec import progress
from graphsec.labels import inference, items, label_writer, model_store
from graphsec.labels.model_store import TrainedModel
from graphsec.labels.models.base import ITEM_SCHEMA
from graphsec.options.labels import AnnotateOptions
from graphsec.schema.tables import BOOLEAN, NUMBER, TEXT
from graphsec.schema.tasks import Task
from graphsec.store import Store
from graphsec.utils.executors import LocalExecutor, open_executor

WRITER_COUNT = 2


@dataclass
class AnnotationResult:
    """The result of `Graph.annotate`. The field names are also the keys of `Run.counts`.

    Attributes:
        task: The name of the task.
        model: The model identifier that is stored with each prediction.
        scored: The number of items that this run scored.
        distinct: The number of distinct model inputs among them.
        flagged: The number of positive predictions among them.
        scored_before: The number of items skipped because the model had already scored them.
        without_text: The number of posts skipped because they have no text.
    """

    task: str
    model: str
    scored: int = 0
    distinct: int = 0
    flagged: int = 0
    scored_before: int = 0
    without_text: int = 0

    def __str__(self) -> str:
        return (
            f"Scored {self.scored:,} items ({self.distinct:,} distinct) with the {self.task} model "
            f"{self.model}, and flagged {self.flagged:,}. {self.scored_before:,} were scored "
            f"before, and {self.without_text:,} have no text to score."
        )


def annotate_graph(store: Store, task: Task, options: AnnotateOptions) -> AnnotationResult:
    """Score the items that the current model has not scored, then export `options.output`."""
    if options.output is None:
        return _run_annotation(store, task, options.cluster)
    from graphsec.utils.table_writer import check_writable, write_table  # imports pandas

    check_writable(options.output)
    result = _run_annotation(store, task, options.cluster)
    write_table(_iter_labels(store, task), options.output)
    return result


def _run_annotation(store: Store, task: Task, cluster: str | None) -> AnnotationResult:
    with store.writer_lock:  # prevents a concurrent training run from replacing the model
        trained = model_store.load_current_model(store.directory, task)
        if (
            model_store.find_current_directory(store.directory, task)
            == model_store.PRETRAINED_DIRECTORY / task.name
        ):
            progress.log_message(f"Using the {task.name} model that ships with graphsec.")
        with (
            open_executor(cluster) as executor,
            store.record_run("annotate", {"task": task.name}) as run,
        ):
            if task.items == "roots":  # a load may have attached a former root to a parent
                label_writer.clear_predictions(store, task, keep_roots=True)
            result = _score_and_write(store, task, trained, executor)
            run.counts.update(asdict(result))
    return result


def _score_and_write(
    store: Store, task: Task, trained: TrainedModel, executor: LocalExecutor
) -> AnnotationResult:
    """Score the unscored items, while background threads write the previous chunks."""
    settings = trained.manifest.settings
    result = AnnotationResult(task.name, _get_model_identifier(store, trained))
    batches = (
        _read_unscored_items(store, task, id_range, result)
        for id_range in items.iter_id_ranges(store, task, "Labelling")
    )
    pending_writes: deque[Future[None]] = deque()
    # All posts of a topic lock the same Topic node, so concurrent writers would only contend.
    with ThreadPoolExecutor(WRITER_COUNT if task.node_label else 1) as pool:
        for chunk, distinct_count in inference.score_items(store, trained, batches, executor):
            rows = chunk.select("node", "has_verdict", "label", "score", model=pl.lit(result.model))
            result.distinct += distinct_count
            result.scored += len(rows)
            result.flagged += int(rows["label"].is_in(settings.flagged).sum())
            pending_writes.append(
                pool.submit(label_writer.write_predictions, store, task, settings, rows)
            )
            if len(pending_writes) > WRITER_COUNT:
                pending_writes.popleft().result()
        for write in pending_writes:
            write.result()
    return result


def _get_model_identifier(store: Store, trained: TrainedModel) -> str:
    """Return the value of the property `<task>_model`.

    For a model that reads neighbours, it includes the last load, which invalidates older scores.
    """
    loads = store.read_rows("labels/get_last_load") if trained.model.reads_neighbours else []
    return "-".join([trained.manifest.identifier, *(load["uid"][:6] for load in loads)])


def _read_unscored_items(
    store: Store, task: Task, id_range: items.IdRange, result: AnnotationResult
) -> pl.DataFrame:
    """Return the items to score in `id_range`, and count the skipped items in `result`."""
    (record,) = store.read_rows(
        "labels/get_unscored_items",
        **id_range,
        item_type=task.items,
        task=task.name,
        model=result.model,
    )
    item_count = record.pop("item_count")
    unscored = pl.DataFrame(record, ITEM_SCHEMA | {"has_verdict": BOOLEAN})
    scorable = unscored.filter(items.HAS_TEXT) if task.items == "posts" else unscored
    result.scored_before += item_count - len(unscored)
    result.without_text += len(unscored) - len(scorable)
    return scorable


def _iter_labels(store: Store, task: Task) -> Iterator[pl.DataFrame]:
    """Yield all items as rows of the labels table. An unlabelled item has null values."""
    schema = dict.fromkeys(("network", "id", "label"), TEXT) | {"score": NUMBER, "model": TEXT}
    source = pl.when("has_verdict").then(pl.lit("person")).when(pl.col("label").is_not_null())
    derived_columns = {"task": pl.lit(task.name), "source": source.then(pl.lit("model"))}
    # The empty frame provides the header if there are no items.
    yield pl.DataFrame(schema=schema | dict.fromkeys(derived_columns, TEXT))
    for id_range in items.iter_id_ranges(store, task, "Exporting"):
        rows = store.read_columns(
            "labels/get_labels",
            schema | {"has_verdict": BOOLEAN},
            **id_range,
            item_type=task.items,
            task=task.name,
        )
        yield rows.select(*schema, **derived_columns)
