"""The options of the methods that list stored rows."""

from typing import Annotated

from graphsec.options.base import Identifier, Options, Range

MAX_ROWS = 1_000_000_000


type RowNumber = Annotated[int, Range(min=1, max=MAX_ROWS)]


class ListOptions(Options):
    """The options of a method that lists rows. With no `limit`, it lists all."""

    limit: RowNumber | None = None

    @property
    def max_rows(self) -> int:
        """The value for Cypher's `LIMIT`, which does not accept null."""
        return self.limit or MAX_ROWS


class AccountPostsOptions(ListOptions):
    account: Identifier


class RunListOptions(ListOptions):
    command: str | None = None
