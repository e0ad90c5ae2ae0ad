"""The options of the commands that train, evaluate, apply and explain models."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from graphsec.errors import InputError
from graphsec.options.base import Identifier, Options, PositiveInt, Range, Seed


class TrainOptions(Options):
    """The options of `Graph.train`. The valid values of `model` depend on the task."""

    model: str | None = None
    positive: tuple[str, ...] | None = None
    max_false_positives: Annotated[float, Range(greater_than=0, less_than=1)] | None = None
    start_from: str | Path | None = None
    words: Path | tuple[str, ...] | None = None
    encoder: str | Path | None = None
    first_minutes: Annotated[float, Range(min=0, less_than=10**9)] | None = None
    first_posts: PositiveInt | None = None
    seed: Seed = 0


class EvaluateOptions(TrainOptions):
    """The options of `Graph.evaluate` for a labelling task."""

    folds: Annotated[int, Range(min=2)] = 5

    def check_arguments(self, task: str, **link_arguments: object) -> None:
        """Raise an `InputError` if the arguments mix the two forms of `Graph.evaluate`.

        The task "link" takes `link_arguments` only, and every other task takes these options only.
        """
        if task == "link":
            if link_arguments["b"] is None or link_arguments["truth"] is None:
                raise InputError("The task 'link' requires the networks `a` and `b`, and `truth`.")
            unused = [f.name for f in fields(self) if getattr(self, f.name) != f.default]
        else:
            unused = [name for name, value in link_arguments.items() if value is not None]
        if unused:
            raise InputError(f"`{unused[0]}` does not apply to the task {task!r}.")


class AnnotateOptions(Options):
    """The options of `Graph.annotate`."""

    output: Path | None = None
    cluster: str | None = None


class VerdictOptions(Options):
    """The options of `Graph.verdict`."""

    ids: tuple[Identifier, ...]
    label: str | None


class WhyOptions(Options):
    """The options of `Graph.why`."""

    ids: tuple[Identifier, ...]
    top: PositiveInt = 10
