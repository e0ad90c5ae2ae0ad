"""The options of `Graph.queue`."""

from datetime import datetime
from typing import Annotated

from graphsec.errors import InputError
from graphsec.options.base import Coordinates, Options, Range
from graphsec.schema.tasks import WITNESS, get_task

MAX_CANDIDATES = 20_000
_POST_FILTERS = ("since", "until", "event", "place", "near", "km")


class QueueOptions(Options):
    task: str = WITNESS.name
    since: datetime | None = None
    until: datetime | None = None
    event: str | None = None
    place: str | None = None
    near: Coordinates | None = None
    km: Annotated[float, Range(greater_than=0)] = 50
    limit: Annotated[int, Range(min=1, max=MAX_CANDIDATES)] = 100
    reviewed: bool = False

    def __post_init__(self) -> None:
        if get_task(self.task).labels_users and self.active_filters:
            raise InputError(
                f"`{self.active_filters[0]}` filters posts, but the {self.task} queue lists "
                "accounts; omit it."
            )

    @property
    def active_filters(self) -> list[str]:
        """The names of the post filters that differ from their defaults."""
        return [
            name for name in _POST_FILTERS if getattr(self, name) != getattr(QueueOptions, name)
        ]
