"""The Models page: train, fine-tune, compare and apply models."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from nicegui import ui

from graphsec import progress
from graphsec.errors import InputError
from graphsec.schema.tasks import TASKS
from graphsec.workbench.components.table import render_table
from graphsec.workbench.components.upload import FileUpload
from graphsec.workbench.components.view import View, build_url
from graphsec.workbench.components.widgets import (
    FIELD_PROPS,
    render_button,
    render_card,
    render_columns,
    render_properties,
    render_toolbar,
)
from graphsec.workbench.pages.queue import REVIEW_TASKS

if TYPE_CHECKING:
    from graphsec.labels.stored import ModelSummary

FOLD_COUNT = 3


def render_page(view: View) -> None:
    with render_toolbar():
        labels = {name: name.capitalize() for name in (*REVIEW_TASKS, *TASKS)}
        task_toggle = view.add_toggle_filter("task", labels)
    with render_columns(2, 3):
        with render_card("In use"):
            view.add_panel(lambda: view.graph.get_model(view["task"]), partial(_render_model, view))
        _render_training_form(view, task_toggle)
    view.add_panel(lambda: view.context.model_comparisons.get(view["task"]), _render_comparison)


def _render_model(view: View, model: ModelSummary | None) -> None:
    task = view["task"]
    if model is None:
        ui.label(f"No {task} model yet. Drop a file of labels, and press Train.").classes("muted")
        return
    render_properties(
        {
            "Model": model.model,
            "Trained (UTC)": model.trained_at or "elsewhere",
            "On": [f"{count:,} {label}" for label, count in model.examples.items()],
            "Flags": list(model.positive),
            "Above": model.threshold,
            "Applied (UTC)": model.applied_at or "not yet",
        }
    )
    with render_toolbar():
        apply_model = partial(view.graph.annotate, task)
        render_button(
            "Apply to the graph", partial(view.start_job, "Applying the model", apply_model)
        )
        if model.applied_at and task in REVIEW_TASKS:
            ui.link("Review its labels", build_url("/queue", task=task))


def _render_training_form(view: View, task_toggle: ui.toggle) -> None:
    def update_model_options() -> None:
        names = view.graph.list_model_names(task_toggle.value)
        model_select.set_options(names, value=names[0])
        comparison_select.set_options(names, value=names[:1])

    def start_training(model: str | None = None, start_from: str | None = None) -> None:
        task, labels_path = task_toggle.value, upload.last_path
        view.start_job(
            "Training",
            lambda: view.graph.train(task, labels_path, model=model, start_from=start_from),
        )

    def start_comparison() -> None:
        arguments = task_toggle.value, upload.last_path, list(comparison_select.value)
        view.start_job("Comparing", partial(_compare_models, view, *arguments))

    with render_card("Train", "From a file, from your verdicts, or from both."):
        upload = FileUpload("Drop labels here: network, id, label")
        with render_toolbar():
            model_select = ui.select([], label="Model").props(FIELD_PROPS).classes("grow")
            render_button("Train", lambda: start_training(model=model_select.value))
            render_button(
                "Fine-tune the one in use",
                lambda: start_training(start_from="current"),
                is_primary=False,
            )
        with render_toolbar():
            comparison_select = ui.select([], label="Models to compare", multiple=True)
            comparison_select.props(FIELD_PROPS).classes("grow")
            render_button("Compare", start_comparison, is_primary=False)
        ui.label(
            "Training replaces the model in use and removes its labels; your verdicts stay. "
            "Comparing saves nothing. The model best downloads an encoder."
        ).classes("muted")
    update_model_options()
    task_toggle.on_value_change(update_model_options)


def _compare_models(view: View, task: str, labels_path: Path | None, names: list[str]) -> str:
    """Cross-validate the models in `names`, store their metrics, and return the job's summary."""
    if not names:
        raise InputError("Choose at least one model to compare.")
    evaluations = [
        view.graph.evaluate(task, labels_path, model=name, folds=FOLD_COUNT)
        for name in progress.track_items(names, "Models")
    ]
    # Each frame has the model in its first row, and the majority baseline in its last.
    metrics = [evaluation.overall.set_index("figure").T for evaluation in evaluations]
    rows = pd.concat([*(frame[:1] for frame in metrics), metrics[0][-1:]])
    view.context.model_comparisons[task] = rows.map("{:.3f}".format).reset_index(names="model")
    return f"Compared on {evaluations[0].split}."


def _render_comparison(rows: pd.DataFrame | None) -> None:
    if rows is None:
        return
    subtitle = f"On held-out labels, in {FOLD_COUNT} folds. Majority predicts the commonest label."
    with render_card("Comparison", subtitle):
        render_table(rows, {name: name.replace("_", " ") for name in rows}, wide_column="model")
