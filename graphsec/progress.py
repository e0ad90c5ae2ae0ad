"""Messages and progress bars, written to standard error so that they never mix with results."""

import re
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from rich.console import Console


class Listener(Protocol):
    """Receives the messages and the progress updates instead of the terminal."""

    def log_message(self, message: str) -> None: ...

    def show_progress(
        self, description: str, total: int | None
    ) -> AbstractContextManager[Callable[[int], None]]: ...


listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


# Rewrites the API names in a message. The CLI replaces it; see `graphsec.errors`.
translate_message: Callable[[str], str] = str


@cache
def _get_console() -> Console:
    from rich.console import Console

    # Messages quote users' text, which must never be parsed as markup.
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def replace_control_characters(text: str) -> str:
    """Replace control characters, with which a post could inject terminal escape sequences."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


def log_message(message: str) -> None:
    """Send `message` to the current `listener`, or else print it on standard error."""
    if current_listener := listener.get():
        current_listener.log_message(message)
    else:
        _get_console().print(replace_control_characters(translate_message(message)))


@contextmanager
def show_progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a progress bar, on a terminal only, and yield a function that advances it."""
    if current_listener := listener.get():
        with current_listener.show_progress(description, total) as advance_progress:
            yield advance_progress
        return
    if not _get_console().is_terminal:
        yield lambda _: None
        return
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=_get_console(), transient=True) as progress:
        task = progress.add_task(escape(description), total=total)
        yield lambda amount: progress.advance(task, amount)


def track_items[T](items: Iterable[T], description: str) -> Iterator[T]:
    """Yield `items`, and advance a progress bar after each."""
    total = len(items) if isinstance(items, Sized) else None
    with show_progress(description, total) as advance_progress:
        for item in items:
            yield item
            advance_progress(1)
