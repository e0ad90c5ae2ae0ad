"""The options of `search`."""

from datetime import datetime
from typing import Annotated

from graphsec.errors import InputError
from graphsec.options.base import Coordinates, Options, Range

MAX_QUERY_LENGTH = 500
MAX_MATCHES = 3_000  # the full-text matches that a search considers, which also bounds `limit`


class SearchOptions(Options):
    """`at` and `near` affect only the ranking. `since` and `until` also exclude undated posts."""

    words: str
    at: datetime | None = None
    near: Coordinates | None = None
    since: datetime | None = None
    until: datetime | None = None
    expand: bool = True
    limit: Annotated[int, Range(min=1, max=MAX_MATCHES)] = 20
    features: bool = False

    def __post_init__(self) -> None:
        if len(self.words) > MAX_QUERY_LENGTH:
            raise InputError(
                f"The search query has {len(self.words):,} characters, "
                f"which exceeds the limit of {MAX_QUERY_LENGTH:,}."
            )
