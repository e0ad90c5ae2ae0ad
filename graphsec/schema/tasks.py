"""The five labelling tasks. Everything that depends on the set of tasks derives it from here."""

from dataclasses import dataclass
from typing import Literal

from graphsec.errors import OptionError

# A task stores `<task>_<suffix>` on each item that it labels.
PROPERTY_SUFFIXES = ("label", "score", "model", "predicted", "verdict")


@dataclass(frozen=True)
class Task:
    """A classification task.

    Attributes:
        name: The name in commands, and the prefix of the task's node properties.
        items: What it labels: every post, the roots of trees, or users.
        title: The plural heading of its positive items.
        node_label: The node label of positive items. Topics get an `ABOUT` relationship instead.
        verdict_classes: The positive and the negative class, where no trained model names them.
        keywords: Words in a file name or a class name that identify the task.
    """

    name: str
    items: Literal["posts", "roots", "users"]
    title: str
    node_label: str | None
    verdict_classes: tuple[str, str] | None
    keywords: tuple[str, ...]

    @property
    def labels_users(self) -> bool:
        return self.items == "users"

    @property
    def node_labels(self) -> list[str]:
        return [self.node_label] if self.node_label else []


TOPIC = Task("topic", "posts", "Topics", None, None, ("topic", "topics"))
ANOMALY = Task(
    "anomaly",
    "posts",
    "Anomalies",
    "Anomalous",
    ("abnormal", "normal"),
    ("anomaly", "anomalies", "anomalous", "abnormal", "spam"),
)
WITNESS = Task(
    "witness",
    "posts",
    "Witnesses",
    "Witness",
    ("witness", "other"),
    ("witness", "witnesses", "eyewitness"),
)
RUMOUR = Task(
    "rumour",
    "roots",
    "Rumours",
    "Rumour",
    ("rumour", "non-rumour"),
    ("rumour", "rumours", "rumor", "rumors", "non-rumour", "non-rumor"),
)
SUSPECT = Task(
    "suspect",
    "users",
    "Suspects",
    "Suspect",
    ("suspect", "normal"),
    ("suspect", "suspects", "bot", "bots", "banned"),
)

TASKS = {task.name: task for task in (TOPIC, ANOMALY, WITNESS, RUMOUR, SUSPECT)}


def get_task(name: str) -> Task:
    """Return the task called `name`, or raise an `OptionError` that lists the tasks."""
    if not isinstance(name, str) or name not in TASKS:
        raise OptionError("task", f"one of {', '.join(TASKS)}", name)
    return TASKS[name]
