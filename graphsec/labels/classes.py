"""Class names: which classes are positive, and which class a verdict refers to."""

from collections.abc import Sequence

from graphsec.errors import InputError
from graphsec.labels.models.base import Settings
from graphsec.schema.tasks import RUMOUR, TOPIC, Task

NEGATIVE_NAMES = frozenset({"other", "normal", "non-rumour", "human", "real", "active"})
BOOLEAN_FALSE_NAMES = frozenset({"0", "false", "no"})


def infer_positive_classes(task: Task, classes: Sequence[str]) -> set[str]:
    """Return the members of `classes` that are positive by name, ignoring case.

    The negative classes are those in `NEGATIVE_NAMES` or, if there are none, those in
    `BOOLEAN_FALSE_NAMES`. For rumours, "false" is a veracity and therefore always positive.
    """
    false_names = BOOLEAN_FALSE_NAMES - {"false"} if task == RUMOUR else BOOLEAN_FALSE_NAMES
    has_negative_name = any(name.lower() in NEGATIVE_NAMES for name in classes)
    negative_names = NEGATIVE_NAMES if has_negative_name else false_names
    return {name for name in classes if name.lower() not in negative_names}


def select_positive_classes(
    task: Task, classes: Sequence[str], positive: Sequence[str] = ()
) -> tuple[str, ...]:
    """Return the sorted positive classes of a model: `positive`, or else the inferred classes."""
    class_list = ", ".join(classes)
    if unknown := sorted(set(positive) - set(classes)):
        raise InputError(f"`positive` contains '{unknown[0]}', but the labels are {class_list}.")
    selected = set(positive) or infer_positive_classes(task, classes)
    if not selected or (len(selected) == len(classes) and task != TOPIC):
        raise InputError(
            f"Cannot separate {class_list} into positive and negative classes; "
            "set `positive` to some of them."
        )
    return tuple(sorted(selected))


def is_positive_label(task: Task, label: str, settings: Settings | None = None) -> bool:
    """Return whether `label` is positive: in `settings` if it is a class there, or else by name."""
    if settings is not None and label in settings.classes:
        return label in settings.flagged
    return label in infer_positive_classes(task, [label])


def match_class_case(label: str, classes: Sequence[str]) -> str:
    """Return the class that equals `label` ignoring case, or `label` if there is none."""
    matches = [name for name in classes if name.casefold() == label.casefold()]
    return label if label in matches or not matches else matches[0]


def map_verdict_to_class(task: Task, verdict: str, classes: Sequence[str]) -> str:
    """Return the class with the name of `verdict`, or else the only class with its polarity.

    For example, the verdict "normal" maps to "human" among the classes "bot" and "human".
    """
    verdict = match_class_case(verdict, classes)
    if verdict in classes or task == TOPIC or len(classes) < 2:
        return verdict
    positive = infer_positive_classes(task, classes)
    candidates = positive if is_positive_label(task, verdict) else set(classes) - positive
    if len(candidates) != 1:
        raise InputError(
            f"The verdict '{verdict}' does not map to exactly one of the labels "
            f"{', '.join(classes)}; rename the labels, or record those verdicts again."
        )
    return candidates.pop()
