"""Run every analysis on a synthetic world, and compare each result with the ground truth."""

from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import polars as pl

from graphsec import Graph, InputError, synthetic
from graphsec.schema.tasks import ANOMALY, TASKS
from graphsec.synthetic import NETWORKS, World

PERSON_COUNT = 300
MARKER_FILE_NAME = "synthetic.txt"
# Each task trains its default model, and then these.
_ADDITIONAL_MODELS = {ANOMALY.name: ["gnn"]}


class DemoResult(NamedTuple):
    analysis: str
    summary: str


def prepare_workspace(workspace: Path) -> None:
    """Create `workspace` and mark it as the demo's. An unmarked existing workspace is an error."""
    marker_file = workspace / MARKER_FILE_NAME
    if (workspace / "neo4j").exists() and not marker_file.exists():
        raise InputError(f"{workspace} is a workspace in use; the demo needs a separate directory.")
    workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker_file.write_text("graphsec's demo created this workspace. Its data are synthetic.\n")


def run_demo(graph: Graph) -> Iterator[DemoResult]:
    """Load a synthetic world into `graph`, and yield the result of each analysis as it ends."""
    world = synthetic.world(PERSON_COUNT, seed=0)
    yield DemoResult("load", str(graph.load(world.tables).total))
    yield from _evaluate_cascades(graph, world)
    yield from _evaluate_linking(graph, world)
    for task in TASKS:
        for model in (None, *_ADDITIONAL_MODELS.get(task, ())):
            yield _evaluate_model(graph, world, task, model)
    yield from _evaluate_text_analyses(graph, world)
    yield from _evaluate_account_analyses(graph, world)


def _evaluate_cascades(graph: Graph, world: World) -> Iterator[DemoResult]:
    expected = world.cascades
    actual = pl.from_pandas(graph.cascades()[expected.columns])
    match_count = len(expected.join(actual, on=expected.columns, how="semi"))
    yield DemoResult("cascades", f"{match_count:,} of {len(expected):,} trees measured exactly")
    top = graph.spreaders().iloc[0]
    yield DemoResult("spreaders", f"the top spreader is {top['network']}:{top['id']}")


def _evaluate_linking(graph: Graph, world: World) -> Iterator[DemoResult]:
    expected = set(world.hidden.select("id_a", "id_b").rows())
    for method, threshold in (("ego", 3), ("learned", None)):
        links = graph.link(*NETWORKS, method=method, threshold=threshold)
        proposed = links.query("status == 'proposed'")
        actual = set(zip(proposed["id_a"], proposed["id_b"], strict=True))
        yield DemoResult(f"link, {method}", _format_score(actual, expected, "held-out identities"))
    counts = graph.verify()["location_check"].value_counts()
    summary = ", ".join(f"{count} links {outcome}" for outcome, count in counts.items())
    yield DemoResult("verify", summary)


def _evaluate_model(graph: Graph, world: World, task: str, model: str | None) -> DemoResult:
    train_labels, test_labels = world.split(task)
    graph.train(task, train_labels, model=model)
    graph.annotate(task)
    predictions = graph.query(
        "MATCH (n:Post|User) WHERE n[$property] IS NOT NULL "
        "RETURN n.network AS network, n.id AS id, n[$property] AS prediction",
        property=f"{task}_label",
    )
    rows = test_labels.to_pandas().merge(predictions, on=["network", "id"], how="left")
    recalls = rows["label"].eq(rows["prediction"]).groupby(rows["label"]).mean()
    return DemoResult(
        f"{task}, {model}" if model else task,
        f"{recalls.mean():.0%} balanced accuracy on {len(test_labels):,} held-out labels "
        f"(random baseline: {1 / len(recalls):.0%})",
    )


def _evaluate_text_analyses(graph: Graph, world: World) -> Iterator[DemoResult]:
    story = world.story
    assert story is not None
    yield DemoResult("topics", "; ".join(graph.topics(5)["name"].head(3)))
    hits = _get_uids(graph.search(story.words, limit=5))
    summary = f"{len(hits & story.posts)} of the first {len(hits)} hits belong to the story"
    yield DemoResult("search", summary)
    traced_posts = _get_uids(graph.trace(words=story.words).posts)
    yield DemoResult("trace", _format_score(traced_posts, story.posts, "posts of the story"))


def _evaluate_account_analyses(graph: Graph, world: World) -> Iterator[DemoResult]:
    pairs = graph.coordination()
    members = _get_uids(pairs, "_a") | _get_uids(pairs, "_b")
    yield DemoResult("coordination", _format_score(members, world.group, "coordinated accounts"))
    accounts = graph.behaviour()
    changed = _get_uids(accounts[accounts["reason"].str.contains("its own past", na=False)])
    yield DemoResult("behaviour", _format_score(changed, {world.hijacked}, "hijacked account"))


def _get_uids(table: pd.DataFrame, column_suffix: str = "") -> set[str]:
    return set(table[f"network{column_suffix}"] + ":" + table[f"id{column_suffix}"])


def _format_score(actual: Set[object], expected: Set[object], item_description: str) -> str:
    return (
        f"{len(actual & expected)} of {len(expected)} {item_description} detected, "
        f"{len(actual - expected)} false positives"
    )
