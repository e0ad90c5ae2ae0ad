"""The options of `Graph.trace`."""

from typing import Annotated

from graphsec.errors import InputError, OptionError
from graphsec.options.base import Identifier, Options, Range

MAX_WORDS_LENGTH = 500  # characters; a Lucene query has at most 1,024 terms


class TraceOptions(Options):
    """The start of a trace, which is one of `post`, `link` and `words`, and its depth."""

    post: Identifier | None = None
    link: str | None = None
    words: str | None = None
    hops: Annotated[int, Range(min=0)] = 3

    def __post_init__(self) -> None:
        if [self.post, self.link, self.words].count(None) != 2:
            raise InputError("Pass exactly one of `post`, `link` and `words`.")
        if self.words is not None and len(self.words) > MAX_WORDS_LENGTH:
            raise OptionError("words", f"at most {MAX_WORDS_LENGTH} characters long", self.words)
