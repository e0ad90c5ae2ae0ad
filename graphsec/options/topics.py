"""The options of `topics` and `trends`."""

from pathlib import Path
from typing import Annotated

from graphsec.options.base import Choice, Identifier, Options, Range, Seed
from graphsec.options.listing import ListOptions


class Period(Choice):
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    YEAR = "year"


class TopicsOptions(Options):
    count: Annotated[int, Range(min=2, max=200)] = 10
    security_words: Path | tuple[str, ...] | None = None
    seed: Seed = 0


class TrendsOptions(Options):
    by: Period = Period.DAY


class TopicPostsOptions(ListOptions):
    topic: Identifier
    distinct: bool = False
