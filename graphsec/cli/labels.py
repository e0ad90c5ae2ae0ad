"""The commands that train, evaluate and apply models, and record verdicts."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from graphsec import progress
from graphsec.cli.charts import Plot, save_plot
from graphsec.cli.common import (
    Cluster,
    Output,
    Workspace,
    get_method_arguments,
    open_graph,
    output_table,
)
from graphsec.cli.messages import get_cli_names, translate_message
from graphsec.errors import InputError
from graphsec.options.labels import EvaluateOptions, TrainOptions, WhyOptions
from graphsec.options.review_queue import QueueOptions
from graphsec.schema.tasks import TASKS

app = typer.Typer()
evaluate_app = typer.Typer(no_args_is_help=True)
app.add_typer(evaluate_app, name="evaluate")

TaskName = Annotated[str, Argument(metavar="TASK", help=f"One of {', '.join(TASKS)}.")]
Ids = Annotated[list[str], Argument(metavar="ID...", help="Posts or users, as id or network:id.")]
Labels = Annotated[
    Path | None, Argument(help="A table of network, id and label. Verdicts are always added.")
]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="By default the task's fast model. Also gnn; best for posts; cnn for topic; "
        "rules for anomaly; attention for witness.",
    ),
]
Positive = Annotated[
    list[str] | None,
    Option(metavar="LABEL", help="A positive class. Default: inferred from the class names."),
]
MaxFalsePositives = Annotated[
    float | None,
    Option(metavar="RATE", help="Calibrate the threshold to this rate, on held-out labels."),
]
StartFrom = Annotated[
    str | None,
    Option(metavar="DIRECTORY", help="Fine-tune the model in DIRECTORY, or 'current'."),
]
Words = Annotated[
    Path | None,
    Option(metavar="FILE", help="For rules: abnormal words, one per line. They need no labels."),
]
Encoder = Annotated[
    str | None, Option(metavar="NAME", help="For best: a name on the model hub, or a directory.")
]
FirstMinutes = Annotated[
    float | None, Option(help="For rumour: read only the posts within this time of the root.")
]
FirstPosts = Annotated[int | None, Option(help="For rumour: read only this many posts per tree.")]
Seed = Annotated[int, Option(help="The seed of the splits and the initial weights.")]


@app.command("train")
def train_model(
    context: typer.Context,
    task: TaskName,
    labels: Labels = None,
    model: Model = TrainOptions.model,
    positive: Positive = None,
    max_false_positives: MaxFalsePositives = TrainOptions.max_false_positives,
    start_from: StartFrom = None,
    words: Words = None,
    encoder: Encoder = None,
    first_minutes: FirstMinutes = TrainOptions.first_minutes,
    first_posts: FirstPosts = TrainOptions.first_posts,
    seed: Seed = TrainOptions.seed,
    workspace: Workspace = None,
) -> None:
    """Train a model on labels and verdicts.

    Example: graphsec train anomaly labels.csv --max-false-positives 0.05
    """
    with open_graph(workspace) as graph:
        progress.log_message(str(graph.train(**get_method_arguments(context))))


@evaluate_app.callback()
def select_evaluation(context: typer.Context) -> None:
    """Measure a model, or links, against ground truth.

    Example: graphsec evaluate witness labels.csv
    """
    # The flags that messages refer to belong to the subcommand, not to this group.
    command = context.command.commands[context.invoked_subcommand]  # type: ignore[attr-defined]
    progress.translate_message = partial(translate_message, cli_names=get_cli_names(command))


def evaluate_model(
    context: typer.Context,
    labels: Labels = None,
    model: Model = EvaluateOptions.model,
    folds: Annotated[
        int, Option(help="The model is trained once for each fold.")
    ] = EvaluateOptions.folds,
    positive: Positive = None,
    max_false_positives: MaxFalsePositives = EvaluateOptions.max_false_positives,
    start_from: StartFrom = None,
    words: Words = None,
    encoder: Encoder = None,
    first_minutes: FirstMinutes = EvaluateOptions.first_minutes,
    first_posts: FirstPosts = EvaluateOptions.first_posts,
    seed: Seed = EvaluateOptions.seed,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Cross-validate a model for the task that the subcommand names."""
    with open_graph(workspace) as graph:
        result = graph.evaluate(str(context.info_name), **get_method_arguments(context))
    print(progress.replace_control_characters(str(result)))
    if output is not None:
        output_table(result.table(), output)


for task_name in TASKS:
    evaluate_app.command(
        task_name,
        help=f"Cross-validate a model for the {task_name} task. Nothing is saved.\n\n"
        f"Example: graphsec evaluate {task_name} labels.csv --folds 3",
    )(evaluate_model)


@app.command("annotate")
def annotate_graph(
    task: TaskName, output: Output = None, cluster: Cluster = None, workspace: Workspace = None
) -> None:
    """Write the model's labels onto the graph.

    A rerun scores only the new items. The witness task works without training.

    Example: graphsec annotate witness -o labels.csv
    """
    with open_graph(workspace) as graph:
        progress.log_message(str(graph.annotate(task, output, cluster)))


@app.command("verdict")
def record_verdict(
    task: TaskName,
    ids: Ids,
    label: Annotated[str | None, Option(help="The label to record.")] = None,
    undo: Annotated[bool, Option("--undo", help="Remove the verdict.")] = False,
    workspace: Workspace = None,
) -> None:
    """Record a label that overrides the model's.

    Example: graphsec verdict witness twitter:1001 --label witness
    """
    if undo == (label is not None):
        raise InputError("Exactly one of --label and --undo is required.")
    with open_graph(workspace) as graph:
        uids = graph.verdict(task, ids, label)
    progress.log_message(
        f"{'Undid' if undo else 'Recorded'} the {task} verdict on {', '.join(uids)}."
    )


@app.command("why")
def explain_items(
    task: TaskName,
    ids: Ids,
    top: Annotated[int, Option(help="The maximum number of reasons per item.")] = WhyOptions.top,
    output: Output = None,
    plot: Plot = None,
    workspace: Workspace = None,
) -> None:
    """Show the words or features behind a label.

    Example: graphsec why anomaly twitter:1001
    """
    with open_graph(workspace) as graph:
        reasons = graph.why(task, ids, top)
    output_table(reasons, output)
    save_plot("why", reasons, plot)


@app.command("rules")
def show_rule_matrix(output: Output = None, workspace: Workspace = None) -> None:
    """Show the rule matrix of the anomaly model `rules`.

    Example: graphsec rules -o matrix.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.rules(), output)


@app.command()
def queue(
    context: typer.Context,
    task: Annotated[
        str, Argument(metavar="[TASK]", help=f"One of {', '.join(TASKS)}.")
    ] = QueueOptions.task,
    since: Annotated[
        str | None, Option(metavar="TIME", help="The inclusive start. ISO; UTC by default.")
    ] = None,
    until: Annotated[
        str | None, Option(metavar="TIME", help="The exclusive end. ISO; UTC by default.")
    ] = None,
    event: Annotated[str | None, Option(help="Only this event's posts.")] = QueueOptions.event,
    place: Annotated[
        str | None, Option(help="Words in the text or the author's location.")
    ] = QueueOptions.place,
    near: Annotated[
        tuple[float, float] | None, Option(metavar="LAT LON", help="Posts geotagged near here.")
    ] = QueueOptions.near,
    km: Annotated[float, Option(help="The maximum distance from --near.")] = QueueOptions.km,
    limit: Annotated[int, Option(help="The maximum number of rows.")] = QueueOptions.limit,
    reviewed: Annotated[
        bool, Option("--reviewed", help="Include items that have a verdict.")
    ] = QueueOptions.reviewed,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Rank posts, roots or accounts for review, by score.

    Example: graphsec queue --place Calgary --since 2013-06-20T06:00
    """
    with open_graph(workspace) as graph:
        output_table(graph.queue(**get_method_arguments(context)), output)
