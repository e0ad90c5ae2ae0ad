"""The options of `Graph.coordination`."""

from typing import Annotated

from graphsec.options.base import Choice, Identifier, Options, PositiveInt, Range
from graphsec.options.listing import ListOptions, RowNumber

MAX_WINDOW_SECONDS = 31 * 86_400


class ObjectKind(Choice):
    """The kind of object that two accounts can both share."""

    REPOST = "repost"
    LINK = "link"
    TEXT = "text"
    HASHTAG = "hashtag"


class CoordinationOptions(Options):
    """The options of `Graph.coordination`. An empty `by` selects every kind."""

    by: tuple[ObjectKind, ...] = ()
    window: Annotated[float, Range(0, MAX_WINDOW_SECONDS)] = 60
    all_pairs: bool = False
    max_chance: Annotated[float, Range(greater_than=0)] = 0.05
    accounts: tuple[Identifier, ...] = ()
    domain: str | None = None
    hops: PositiveInt = 1

    @property
    def window_ms(self) -> int:
        return round(self.window * 1000)


class GroupPairsOptions(ListOptions):
    group: RowNumber | None = None
