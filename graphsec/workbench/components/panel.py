"""Parts of a page that load asynchronously."""

import asyncio
import json
from collections.abc import Callable

from nicegui import background_tasks, run, ui

from graphsec.charts import Chart
from graphsec.workbench.jobs import BackgroundCall

# A Vega view listens to window events until it is finalised, so detached views would leak.
EMBED_SCRIPT = """
import("/vega.js").then(async () => {
  await Vue.nextTick();
  const container = getHtmlElement(%d);
  if (!container) return;
  const {view} = await vegaEmbed(container, %s, {actions: false, renderer: "canvas"});
  const [attached, detached] = [true, false].map(isConnected =>
    (window.views ?? []).filter(other => other.container().isConnected === isConnected));
  detached.forEach(other => other.finalize());
  window.views = [...attached, view];
  view.addEventListener("click", (_, mark) => {
    const uid = mark?.datum?.uid;
    if (uid) container.dispatchEvent(new CustomEvent("markclick", {detail: uid}));
  });
})
"""


class Panel[T]:
    """A container that runs `fetch_data` in a thread, and passes the result to `render_data`.

    An error is rendered as its message. `debounce_seconds` delays the fetch, which is skipped if
    the panel is refreshed or deleted in the meantime.
    """

    def __init__(
        self,
        fetch_data: Callable[[], T],
        render_data: Callable[[T], object],
        debounce_seconds: float = 0,
    ) -> None:
        self._container = ui.column().classes("panel")
        self._fetch_data = fetch_data
        self._render_data = render_data
        self._debounce_seconds = debounce_seconds
        self._latest_call: BackgroundCall[T] | None = None
        self.refresh_content()

    def refresh_content(self) -> None:
        self._latest_call = BackgroundCall(self._fetch_data)
        self._container.classes("loading")
        background_tasks.create(self._load_content(self._latest_call), name="panel")

    async def _load_content(self, call: BackgroundCall[T]) -> None:
        await asyncio.sleep(self._debounce_seconds)
        if self._is_current(call):
            await run.io_bound(call.run)
        if not self._is_current(call):
            return
        with self._container.clear().classes(remove="loading"):
            if call.messages:
                ui.label(" ".join(call.messages)).classes("muted")
            if call.error is None:
                self._render_data(call.result)
            else:
                ui.label(call.error).classes("notice")

    def _is_current(self, call: BackgroundCall[T]) -> bool:
        return call is self._latest_call and not self._container.is_deleted


def render_chart(
    build_chart: Callable[[], Chart], on_click: Callable[[str], object] | None = None
) -> None:
    """Render a chart at its container's width. `on_click` receives the clicked mark's uid."""

    def serialise_chart() -> str:
        spec = build_chart().to_dict(validate=False)
        return json.dumps(spec | {"width": "container", "autosize": {"type": "fit-x"}})

    def embed_chart(spec: str) -> None:
        container = ui.element().classes("chart")
        if on_click:
            container.on("markclick", lambda event: on_click(event.args["detail"]), ["detail"])
        ui.run_javascript(EMBED_SCRIPT % (container.id, spec))

    Panel(serialise_chart, embed_chart)
