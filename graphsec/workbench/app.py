"""Build the web application, and serve it on the loopback interface."""

import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import uvicorn
import vl_convert
from fastapi import FastAPI, Response
from nicegui import PageArguments, app, ui

from graphsec import progress
from graphsec.errors import InputError
from graphsec.graph import Graph
from graphsec.options.workbench import WorkbenchOptions
from graphsec.workbench.components.layout import Page, render_layout
from graphsec.workbench.components.view import View
from graphsec.workbench.context import AppContext
from graphsec.workbench.jobs import BackgroundCall
from graphsec.workbench.middleware import AuthMiddleware
from graphsec.workbench.pages import PAGES, trees

HOST = "127.0.0.1"
RECONNECT_TIMEOUT_SECONDS = 60  # a page keeps its state through high load or a short suspend
STYLESHEET = Path(__file__).with_name("style.css")
FAVICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="#0072b2" stroke="#0072b2">'
    '<path d="M25 7 7 16l18 9" fill="none" stroke-width="2"/><circle cx="7" cy="16" r="5"/>'
    '<circle cx="25" cy="7" r="4"/><circle cx="25" cy="25" r="4"/></svg>'
)


def serve_workbench(graph: Graph, options: WorkbenchOptions) -> None:
    """Print the workbench's URL, and serve `graph` there until interrupted."""
    with _bind_socket(options.port) as server_socket:
        graph.get_revision()  # starts Neo4j, so that a failure is reported before serving
        context = AppContext(graph, options.tiles)
        port = server_socket.getsockname()[1]
        middleware = AuthMiddleware(_create_application(context), port, options.tiles)
        login_url = f"http://{HOST}:{port}/?token="
        progress.log_message("The workbench is at this URL, until Ctrl-C:")
        print(login_url + middleware.token, flush=True)
        if options.open_browser:
            _start_thread(webbrowser.open, login_url + middleware.create_one_time_token())
        _start_thread(BackgroundCall(partial(_warm_caches, context)).run)
        config = uvicorn.Config(
            middleware, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=2
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([server_socket])


def _bind_socket(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Cannot use port {port}; change `port`, or omit it.") from error


def _start_thread(function: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _warm_caches(context: AppContext) -> None:
    """Run the slow calls of the first page views while the browser starts."""
    context.call_cached(context.graph.status)
    _build_vega_bundle()
    trees.warm_query_plans(context)


def _create_application(context: AppContext) -> FastAPI:
    ui.add_css(STYLESHEET, shared=True)
    app.colors(primary="#0072b2", positive="#00805e", negative="#c24e00")
    app.get("/vega.js")(_serve_vega_bundle)
    application = FastAPI(openapi_url=None)
    ui.run_with(
        application,
        root=lambda: _render_root(context),
        favicon=FAVICON,
        tailwind=False,  # Tailwind would compile in the browser, on every page
        reconnect_timeout=RECONNECT_TIMEOUT_SECONDS,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return application


def _render_root(context: AppContext) -> None:
    """Render the single-page application of one browser tab."""

    def create_route(page: Page) -> Callable[[PageArguments], None]:
        def render_route(arguments: PageArguments) -> None:
            view = View(context, page.path, dict(arguments.query_parameters))
            with render_layout(view, page, PAGES):
                page.render_content(view)

        return render_route

    ui.run_javascript('void setTimeout(() => import("/vega.js"), 1000)')  # preload for the charts
    routes = ui.sub_pages({page.path: create_route(page) for page in PAGES})
    # A link to the current page must rebuild it, since its filters may have changed the URL.
    ui.context.client.sub_pages_router.on_path_changed(lambda _: routes.refresh())


@cache
def _build_vega_bundle() -> str:
    """Return Vega as one script, from the installed package instead of a CDN."""
    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


def _serve_vega_bundle() -> Response:
    headers = {"Cache-Control": "private, max-age=86400"}
    return Response(_build_vega_bundle(), media_type="text/javascript", headers=headers)
