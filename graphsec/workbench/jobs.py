"""Calls that run off the event loop, with their messages and progress captured."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from graphsec import progress
from graphsec.errors import GraphsecError
from graphsec.workbench.messages import translate_message


class JobCancelledError(GraphsecError):
    """The user cancelled the job."""


@dataclass(eq=False)
class ProgressStep:
    description: str
    total: int | None
    completed: int = 0


class BackgroundCall[T]:
    """One call, and the `progress.Listener` for its duration.

    After `run`, either `result` or `error` is set.
    """

    def __init__(self, function: Callable[[], T]) -> None:
        self._function = function
        self.result: T
        self.error: str | None = None
        self.messages: list[str] = []
        self.steps: list[ProgressStep] = []
        self.is_cancelled = False
        self.is_finished = False

    def run(self) -> None:
        try:
            with progress.listener.set(self):
                self.result = self._function()
        except (GraphsecError, OSError) as error:
            self.error = translate_message(str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("Unexpected error in the workbench")
            self.error = f"Unexpected {type(error).__name__}; the terminal has the traceback."
        finally:
            self.is_finished = True

    def log_message(self, message: str) -> None:
        self.messages.append(translate_message(message))

    @contextmanager
    def show_progress(self, description: str, total: int | None) -> Iterator[Callable[[int], None]]:
        """Yield a function that advances a step, and raises `JobCancelledError` once cancelled."""
        step = ProgressStep(description, total)

        def advance_step(amount: int) -> None:
            step.completed += amount
            if self.is_cancelled:
                raise JobCancelledError("Stopped. Start it again to finish it.")

        self.steps.append(step)
        try:
            advance_step(0)
            yield advance_step
        finally:
            self.steps.remove(step)


class Job(BackgroundCall[object]):
    """A long call in a dedicated thread, so that it outlives the page that started it."""

    def __init__(self, title: str, function: Callable[[], object]) -> None:
        super().__init__(function)
        self.title = title
        self.is_dismissed = False
        threading.Thread(target=self.run, daemon=True).start()

    def format_report(self) -> str:
        """Return the finished job's messages, followed by its error or its result."""
        summary = self.error or translate_message(str(self.result or ""))
        return "\n".join(filter(None, [*self.messages, summary])) or "Done."
