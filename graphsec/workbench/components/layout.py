"""The layout of every page: the menu, the heading and the job card."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from nicegui import ui

from graphsec.workbench.components.view import View
from graphsec.workbench.jobs import Job

POLL_INTERVAL_SECONDS = 0.2


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    subtitle: str
    render_content: Callable[[View], None]
    icon: str | None = None  # only pages with an icon are in the menu
    parent_path: str | None = None  # the menu entry to highlight for a page without one


@contextmanager
def render_layout(view: View, page: Page, pages: Sequence[Page]) -> Iterator[None]:
    """Render the layout of `page` around the elements that the block creates."""
    ui.page_title(f"{page.title} · graphsec")
    with ui.element("nav"):
        ui.label("graphsec").classes("brand")
        workspace = view.graph.workspace
        ui.label(workspace.name if workspace else "your Neo4j").classes("workspace ellipsis")
        for entry in pages:
            if entry.icon:
                with ui.link(target=entry.path) as link:
                    ui.icon(entry.icon)
                    ui.label(entry.title)
                link.classes("current-page" if entry.path in (page.path, page.parent_path) else "")
    with ui.element().classes("content"):
        with ui.row().classes("heading"):
            ui.html(page.title, tag="h1", sanitize=False)
            ui.label(page.subtitle).classes("muted")
        yield
    JobCard(view)


class JobCard:
    """The status of the current job. When the job finishes, the page's panels are refreshed."""

    def __init__(self, view: View) -> None:
        self._view = view
        job = view.context.job
        self._last_finished_job = job if job and job.is_finished else None
        with ui.column().classes("job").props("role=status") as self._container:
            with ui.row().classes("space-between"):
                self._title = ui.label().classes("strong")
                self._button = ui.button(on_click=self._handle_click).props("flat dense no-caps")
            self._progress_bar = ui.linear_progress(show_value=False, size="4px")
            self._report = ui.label().classes("report")
        self._poll_job()
        ui.timer(POLL_INTERVAL_SECONDS, self._poll_job)

    def _handle_click(self) -> None:
        """Cancel a running job, or dismiss a finished one."""
        if job := self._view.context.job:
            job.is_dismissed, job.is_cancelled = job.is_finished, True

    def _poll_job(self) -> None:
        job = self._view.context.job
        self._container.visible = job is not None and not job.is_dismissed
        if job is None:
            return
        if job.is_finished:
            self._show_report(job)
        else:
            self._show_progress(job)

    def _show_report(self, job: Job) -> None:
        self._title.text = f"{job.title}: {'not finished' if job.error else 'done'}"
        self._button.text = "Close"
        self._progress_bar.visible = False
        self._report.text = job.format_report()
        if self._last_finished_job is not job:
            self._last_finished_job = job
            self._view.refresh_panels()

    def _show_progress(self, job: Job) -> None:
        steps = list(job.steps)
        fractions = [step.completed / step.total for step in steps if step.total]
        self._title.text = f"{job.title}…"
        self._button.text = "Stopping at the next step" if job.is_cancelled else "Stop"
        self._progress_bar.visible = True
        self._progress_bar.value = fractions[0] if fractions else 0
        self._progress_bar.props(**{"remove" if fractions else "add": "indeterminate"})
        lines = [
            f"{step.description}: {step.completed:,}"
            + (f" of {step.total:,}" if step.total else "")
            for step in steps
        ]
        self._report.text = "\n".join([*job.messages[-3:], *lines])
