"""The options of `Graph.collect`."""

from typing import Annotated, Self, override

from graphsec.errors import InputError
from graphsec.options.base import Choice, Options, PositiveInt, Range, parse_option


class Platform(Choice):
    BLUESKY = "bluesky"
    MASTODON = "mastodon"
    X = "x"


class CollectOptions(Options):
    """What to collect, and the limits of one call. `Graph.collect` documents the fields."""

    platform: Platform
    search: str | None = None
    user: str | None = None
    post: str | None = None
    hops: Annotated[int, Range(min=0)] = 1
    pages: PositiveInt | None = None
    requests: PositiveInt = 1000
    budget: Annotated[float, Range(greater_than=0)] | None = None
    restart: bool = False

    @override
    @classmethod
    def parse(cls, **values: object) -> Self:
        return super().parse(**values | {"platform": parse_platform(values.get("platform"))})

    def __post_init__(self) -> None:
        if sum(bool(value and value.strip()) for value in (self.search, self.user, self.post)) != 1:
            raise InputError("Pass exactly one of `search`, `user` and `post`.")
        if self.platform is Platform.X and self.budget is None:
            raise InputError("X bills for every post and account; pass `budget`, in US dollars.")


def parse_platform(value: object) -> Platform:
    """Return the platform that `value` names, in any case. "twitter" is an alias of "x"."""
    name = parse_option("platform", value, str).lower()
    if name == "weibo":
        raise InputError("Weibo has no open API; load a crawler's files with `Graph.load`.")
    return parse_option("platform", "x" if name == "twitter" else name, Platform)
