"""The options of the commands that analyse forwarding trees."""

from dataclasses import fields
from datetime import datetime
from typing import Annotated

from graphsec.errors import InputError
from graphsec.options.base import Choice, Identifier, Options, Range

# The tree sizes that get a `seconds_to_<size>` column when `time_to` is empty.
DEFAULT_TIME_TO = (10, 100, 1000)

type TreeSizes = tuple[Annotated[int, Range(min=2)], ...]


class GroupBy(Choice):
    """The root attribute that divides trees into two groups."""

    LABEL = "label"
    EVENT = "event"
    NETWORK = "network"
    DATE = "date"


class RootFilter(Options):
    """Conditions on a tree's root. `since` is inclusive, and `until` is exclusive."""

    event: str | None = None
    label: str | None = None
    network: str | None = None
    since: datetime | None = None
    until: datetime | None = None


class TreeFilter(RootFilter):
    """The tree that contains the post `root`, or else the trees whose roots match the filters."""

    root: Identifier | None = None

    def __post_init__(self) -> None:
        for field in fields(RootFilter):
            if self.root is not None and getattr(self, field.name) is not None:
                raise InputError(f"Pass either `root` or `{field.name}`, not both.")


class CascadesOptions(TreeFilter):
    """The options of `Graph.cascades`."""

    detail: bool = False
    time_to: TreeSizes = ()


class GrowthOptions(Options):
    """The options of `Graph.growth`."""

    root: Identifier


class ContrastOptions(RootFilter):
    """The options of `Graph.contrast`."""

    by: GroupBy
    value: str | datetime
    other: str | None = None
    time_to: TreeSizes = ()

    def __post_init__(self) -> None:
        if self.by is GroupBy.DATE and self.other is not None:
            raise InputError(
                "A comparison by date splits the trees at `value`, and takes no `other`; "
                f"got {self.other!r}."
            )


class InferParentsOptions(TreeFilter):
    """The options of `Graph.infer_parents`. The field names are keys of `Run.parameters`."""

    undo: bool = False


class SpreadersOptions(TreeFilter):
    """The options of `Graph.spreaders`."""

    people: bool = False


class TreeOptions(Options):
    """The options of `Graph.tree`."""

    post: Identifier
    limit: Annotated[int, Range(1, 1_000)] = 45
    branch: bool = False
