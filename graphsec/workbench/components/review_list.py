"""A keyboard-driven list-detail view, for recording verdicts."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from nicegui import background_tasks, events, run, ui

from graphsec.workbench.components.widgets import render_tag, render_toolbar
from graphsec.workbench.jobs import BackgroundCall
from graphsec.workbench.rows import Row

MAX_ENTRIES = 100
DEBOUNCE_SECONDS = 0.03  # so that key repeat does not fetch the details of every entry
NAVIGATION_KEYS = {"j": 1, "arrowdown": 1, "k": -1, "arrowup": -1}


@dataclass
class ReviewEntry:
    row: Row
    title: str
    subtitle: str
    score: float | None
    verdict: str | None = None
    url: str | None = None


@dataclass(frozen=True)
class VerdictChoice:
    key: str
    verdict: str
    label: str
    colour: str = "primary"


class ReviewList:
    """A list of `entries`, the selected entry's details, and a button for each of `choices`.

    `save_verdict` runs in a thread, and receives None to remove the entry's verdict.
    """

    def __init__(
        self,
        entries: Sequence[ReviewEntry],
        choices: Sequence[VerdictChoice],
        save_verdict: Callable[[ReviewEntry, str | None], object],
        render_details: Callable[[ReviewEntry], object],
    ) -> None:
        self._entries = entries
        self._choices = choices
        self._save_verdict = save_verdict
        self._render_details = render_details
        self._selected_index = 0
        self._undo_stack: list[tuple[int, str | None]] = []  # entry index, previous verdict
        self._save_lock = asyncio.Lock()  # keeps the saves in order
        self._list_items: list[ui.element] = []
        self._verdict_tags: list[ui.label] = []
        with ui.element().classes("review-list"):
            with ui.column().classes("card entries").props("role=listbox"):
                for index in range(len(entries)):
                    self._render_entry(index)
            with ui.column().classes("selection"):
                self._render_buttons()
                self._details = ui.column().classes("detail")
        ui.keyboard(self._handle_key, ignore=["input", "select", "textarea"])
        ui.run_javascript("document.activeElement.blur()")  # a focused filter would take the keys
        self._select_entry(0)

    def _render_entry(self, index: int) -> None:
        entry = self._entries[index]
        with ui.element().classes("entry").props("role=option") as list_item:
            ui.label("" if entry.score is None else f"{entry.score:.2f}").classes("score")
            ui.label(entry.title).classes("strong ellipsis")
            tag = render_tag("")
            ui.label(entry.subtitle).classes("note muted")
        list_item.on("click", lambda: self._select_entry(index), [])
        self._show_verdict(tag, entry.verdict)
        self._list_items.append(list_item)
        self._verdict_tags.append(tag)

    def _render_buttons(self) -> None:
        with render_toolbar():
            for choice in self._choices:
                button = ui.button(choice.label, color=choice.colour).props("no-caps unelevated")
                with button.on_click(partial(self._apply_verdict, choice.verdict)):
                    ui.label(choice.key).classes("key")
            with ui.button("Undo", on_click=self._undo_verdict).props("no-caps outline"):
                ui.label("u").classes("key")
            ui.space()
            self._position_label = ui.label().classes("muted")

    def _handle_key(self, event: events.KeyEventArguments) -> None:
        modifiers = event.modifiers
        if not event.action.keydown or modifiers.ctrl or modifiers.meta or modifiers.alt:
            return
        key = event.key.name.lower()
        verdicts = {choice.key: choice.verdict for choice in self._choices}
        if key in NAVIGATION_KEYS:
            self._select_entry(self._selected_index + NAVIGATION_KEYS[key])
        elif event.action.repeat:  # key repeat must not record a verdict for every entry
            return
        elif key in verdicts:
            self._apply_verdict(verdicts[key])
        elif key == "u":
            self._undo_verdict()
        elif key == "o" and (url := self._entries[self._selected_index].url):
            ui.navigate.to(url, new_tab=True)

    def _select_entry(self, index: int) -> None:
        self._list_items[self._selected_index].classes(remove="selected")
        self._selected_index = index = min(max(index, 0), len(self._entries) - 1)
        list_item = self._list_items[index].classes("selected")
        ui.run_javascript(f"getHtmlElement({list_item.id})?.scrollIntoView({{block: 'nearest'}})")
        hint = "j, k move · o opens" if self._entries[index].url else "j, k move"
        self._position_label.text = f"{index + 1} of {len(self._entries)} · {hint}"
        with self._details.clear():
            self._render_details(self._entries[index])

    def _apply_verdict(self, verdict: str) -> None:
        index = self._selected_index
        self._undo_stack.append((index, self._entries[index].verdict))
        self._schedule_save(index, verdict)
        self._select_entry(index + 1)

    def _undo_verdict(self) -> None:
        """Revert the last verdict or, if the undo stack is empty, remove the selected entry's."""
        if self._undo_stack:
            index, previous_verdict = self._undo_stack.pop()
            self._schedule_save(index, previous_verdict)
            self._select_entry(index)
        elif self._entries[self._selected_index].verdict:
            self._schedule_save(self._selected_index, None)
        else:
            ui.notify("There is no verdict to undo.")

    def _schedule_save(self, index: int, verdict: str | None) -> None:
        """Save in the background, so that the next key press does not wait for the writer lock."""
        entry, tag = self._entries[index], self._verdict_tags[index]
        previous_verdict, entry.verdict = entry.verdict, verdict
        tag.classes(replace="tag").text = "saving…"

        async def save_verdict() -> None:
            call = BackgroundCall(partial(self._save_verdict, entry, verdict))
            async with self._save_lock:
                await run.io_bound(call.run)
            if call.error:
                entry.verdict = previous_verdict
            if tag.is_deleted:
                return
            self._show_verdict(tag, previous_verdict if call.error else verdict)
            if call.error:
                with tag:
                    ui.notify(f"Not saved. {call.error}", type="negative", close_button=True)

        background_tasks.create(save_verdict(), name="verdict")

    def _show_verdict(self, tag: ui.label, verdict: str | None) -> None:
        colours = {choice.verdict: choice.colour for choice in self._choices}
        tag.text = verdict or ""
        tag.classes(replace=f"tag text-white bg-{colours.get(verdict or '', 'grey-7')}")
