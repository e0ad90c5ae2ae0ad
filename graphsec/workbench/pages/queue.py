"""The "Witnesses and flags" page: review a model's highest-scoring items."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nicegui import ui

from graphsec.errors import OptionError
from graphsec.options.base import parse_option
from graphsec.options.review_queue import QueueOptions
from graphsec.schema.tasks import TASKS, Task
from graphsec.workbench.components.cards import (
    render_byline,
    render_profile,
    render_text,
    sanitise_url,
)
from graphsec.workbench.components.panel import Panel, render_chart
from graphsec.workbench.components.review_list import (
    DEBOUNCE_SECONDS,
    MAX_ENTRIES,
    ReviewEntry,
    ReviewList,
    VerdictChoice,
)
from graphsec.workbench.components.view import View, navigate_to
from graphsec.workbench.components.widgets import (
    render_button,
    render_card,
    render_columns,
    render_empty_state,
    render_properties,
    render_tag,
    render_toolbar,
)
from graphsec.workbench.pages.accounts import render_latest_posts
from graphsec.workbench.rows import Row, get_uid, to_rows

if TYPE_CHECKING:
    from graphsec.labels.stored import ModelSummary

# The tasks that flag items, by name, with the default first.
REVIEW_TASKS = {QueueOptions.task: TASKS[QueueOptions.task]} | {
    name: task for name, task in TASKS.items() if task.verdict_classes
}
# The label and the placeholder of each filter.
POST_FILTERS = {
    "place": ("Place", "in text or profile"),
    "near": ("Geotag near", "51.5, -0.12"),
    "event": ("Event", ""),
    "since": ("Since, local time", "2024-03-31T14:00"),
    "until": ("Before, local time", "2024-04-01"),
    "zone": ("Local time zone", "Asia/Manila"),
}
MAX_SUBTITLE_LENGTH = 120
MAX_ACCOUNT_POSTS = 5


@dataclass(frozen=True)
class QueueState:
    """The data that the page renders."""

    task: Task
    model: ModelSummary | None
    rows: list[Row] | None  # None if no item has a score
    zone: tzinfo | None = None  # None for this machine's time zone


def render_page(view: View) -> None:
    with render_toolbar():
        titles = {name: task.title for name, task in REVIEW_TASKS.items()}
        task_toggle = view.add_toggle_filter("task", titles)
        ui.space()
        view.add_toggle_filter("show", {"open": "To review", "all": "With verdicts too"})
    with render_toolbar() as filter_bar:
        for name, (label, placeholder) in POST_FILTERS.items():
            view.add_text_filter(name, label, placeholder).classes("equal-width")
        render_button("Filter", view.apply_filters, is_primary=False)
    filter_bar.bind_visibility_from(task_toggle, "value", lambda name: TASKS[name].items == "posts")
    view.add_panel(partial(_fetch_queue, view), partial(_render_queue, view))


def _fetch_queue(view: View) -> QueueState:
    task = TASKS[view["task"]]
    model = view.graph.get_model(task.name)
    if not view.context.call_cached(view.graph.has_scores, task.name):
        return QueueState(task, model, rows=None)
    zone = None
    filters: dict[str, Any] = {}
    if task.items == "posts":
        zone = _parse_zone(view["zone"])
        filters = {
            "since": _parse_local_time("since", view["since"], zone),
            "until": _parse_local_time("until", view["until"], zone),
            "event": view.get_filter("event"),
            "place": view.get_filter("place"),
            "near": _parse_coordinates(view["near"]),
        }
    queue = view.context.call_cached(
        view.graph.queue, task.name, limit=MAX_ENTRIES, reviewed=view["show"] == "all", **filters
    )
    return QueueState(task, model, to_rows(queue), zone)


def _parse_zone(text: str) -> tzinfo | None:
    try:
        return ZoneInfo(text) if text else None
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise OptionError("timezone", "a name such as Asia/Manila", text) from None


def _parse_local_time(name: str, text: str, zone: tzinfo | None) -> datetime | None:
    """Parse the filter `name`. A time with no offset is in `zone`, or else in this machine's."""
    if not text:
        return None
    parse_option(name, text, datetime)  # validates only, since it would assume UTC
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=zone).astimezone(zone)


def _parse_coordinates(text: str) -> tuple[float, float] | None:
    if not text:
        return None
    try:
        latitude, longitude = map(float, text.replace(",", " ").split())
    except ValueError:
        raise OptionError("near", "a latitude and a longitude, such as 51.5, -0.12", text) from None
    return latitude, longitude


def _format_time(time: datetime | None, zone: tzinfo | None) -> str | None:
    """Format `time` in `zone`, or else in this machine's time zone."""
    if time is None:
        return None
    return f"{datetime.fromtimestamp(time.timestamp(), UTC).astimezone(zone):%a %Y-%m-%d %H:%M %Z}"


def _render_queue(view: View, state: QueueState) -> None:
    if state.rows is None:
        _render_unscored_state(view, state)
        return
    if not state.rows:
        hint = "Widen the filters, or load more and apply the model."
        render_empty_state("Nothing is left to review", hint)
        return
    is_account = state.task.labels_users
    entries = [
        ReviewEntry(
            row,
            title=row["author"] or "Unknown author",
            subtitle=(row["text"] or (row["network"] if is_account else ""))[:MAX_SUBTITLE_LENGTH],
            score=row["score"],
            verdict=row["verdict"],
            url=sanitise_url(row["url"]),
        )
        for row in state.rows
    ]
    ReviewList(
        entries,
        _build_choices(state),
        lambda entry, verdict: view.graph.verdict(state.task.name, get_uid(entry.row), verdict),
        partial(_render_account if is_account else _render_post, view, state),
    )


def _render_unscored_state(view: View, state: QueueState) -> None:
    task = state.task.name
    title = f"Nothing has a score for {task} yet"
    if state.model:
        apply_model = partial(view.graph.annotate, task)
        render_empty_state(
            title,
            "A model is ready. Load some data, if you have not, and apply it.",
            ("Apply it", partial(view.start_job, "Applying the model", apply_model)),
        )
    else:
        render_empty_state(
            title,
            "Train a model on some labels, and apply it.",
            ("Go to Models", partial(navigate_to, "/models", task=task)),
        )


def _build_choices(state: QueueState) -> list[VerdictChoice]:
    """Bind two classes to the keys y and n, and more to the digits, the positive classes first."""
    classes: tuple[str, ...] = state.task.verdict_classes or ()
    if model := state.model:
        classes = (*model.positive, *(name for name in model.classes if name not in model.positive))
    if len(classes) == 2:
        positive, negative = classes
        return [
            VerdictChoice("y", positive, positive.capitalize(), "positive"),
            VerdictChoice("n", negative, negative.capitalize(), "grey-8"),
        ]
    return [
        VerdictChoice(key, name, name) for key, name in zip("1234567890", classes, strict=False)
    ]


def _render_post(view: View, state: QueueState, entry: ReviewEntry) -> None:
    uid = get_uid(entry.row)
    top_words = entry.row["why"].split(", ") if entry.row.get("why") else []

    def render_details(posts: list[Row]) -> None:
        for post in posts:
            with render_card():
                render_byline(post)
                render_text(post["text"], top_words)
                _render_top_words(top_words)
            _render_post_metadata(post, entry.row, state.zone)
        if state.task.items != "posts":
            _render_explanation(view, state, uid)

    Panel(lambda: to_rows(view.graph.get_posts(uid)), render_details, DEBOUNCE_SECONDS)


def _render_top_words(words: list[str]) -> None:
    if words:
        with render_toolbar():
            ui.label("Words that counted").classes("muted")
            for word in words:
                render_tag(word, "warning")


def _render_post_metadata(post: Row, queue_row: Row, zone: tzinfo | None) -> None:
    first_author = queue_row["author"]
    with render_columns(1, 1):
        with render_card("When and what"):
            render_properties(
                {
                    "Local": _format_time(post["created_at"], zone) or "unknown",
                    "UTC": _format_time(post["created_at"], UTC),
                    "In doubt": post["flag"],
                    "Event": post["event"],
                    "Copies": queue_row.get("copies") or None,
                    "First author": first_author if first_author != post["author"] else None,
                    "Posts below it": post["descendants"] or None,
                }
            )
        with render_card("Where"):
            geotag = "none" if post["lat"] is None else "{lat:.4f}, {lon:.4f}".format_map(post)
            render_properties(
                {"Geotag": geotag, "Profile place": post["author_location"] or "none"}
            )
            ui.label(
                "A geotag comes with the post. A profile place is only what its author once typed."
            ).classes("muted")


def _render_account(view: View, state: QueueState, entry: ReviewEntry) -> None:
    uid = get_uid(entry.row)

    def render_details(accounts: list[Row]) -> None:
        for account in accounts:
            with render_card():
                render_profile(account)
            _render_explanation(view, state, uid)
            render_latest_posts(view, uid, MAX_ACCOUNT_POSTS)

    Panel(lambda: to_rows(view.graph.get_accounts(uid)), render_details, DEBOUNCE_SECONDS)


def _render_explanation(view: View, state: QueueState, uid: str) -> None:
    if state.model:
        with render_card():
            render_chart(lambda: view.graph.plot("why", state.task.name, uid))
