"""A `graphsec ui` process on the test server, and a browser tab that is logged in to it."""

import json
import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

IS_RENDERED = "() => !document.querySelector('.loading, .chart:not(:has(canvas))')"
BLUESKY_POST = {
    "uri": "at://did:plc:cy/app.bsky.feed.post/1",
    "cid": "1",
    "author": {"did": "did:plc:cy", "handle": "cy.example"},
    "record": {"text": "A recipe for soup", "createdAt": "2024-03-01T10:00:00Z"},
    "indexedAt": "2024-03-01T10:00:00Z",
}


@pytest.fixture(scope="session")
def mock_server():
    """A mock of Bluesky and of the tile server, which records `requested_paths`."""
    requested_paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested_paths.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"posts": [BLUESKY_POST]}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested_paths = requested_paths
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def login_url(target, mock_server, tmp_path_factory):
    """The URL that the command prints, with its token."""
    directory = tmp_path_factory.mktemp("workbench")
    log_path = directory / "log"
    mock_url = f"http://127.0.0.1:{mock_server.server_port}"
    tile_url = mock_url + "/tiles/{z}/{x}/{y}.png"
    command = [sys.executable, "-m", "graphsec", "ui", "--no-open", "--tiles", tile_url]
    environment = os.environ | {
        "GRAPHSEC_WORKSPACE": target,
        "XDG_DATA_HOME": str(directory),
        "BLUESKY_SERVER": mock_url,
        "BLUESKY_HANDLE": "",
        "BLUESKY_APP_PASSWORD": "",
    }
    with (
        log_path.open("w") as log,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        url = process.stdout.readline().decode().strip()
        assert url, log_path.read_text()
        yield url
        process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert "Traceback" not in log_path.read_text()


class Tab:
    """A page object for the workbench."""

    def __init__(self, page, login_url):
        self.page = page
        self.base_url = f"http://{urlsplit(login_url).netloc}"
        self.script_errors = []
        page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        page.on("console", self._record_console_error)
        page.set_default_timeout(120_000)
        page.request.get(login_url)

    def open_path(self, path):
        self.page.goto(self.base_url + path)
        self.page.wait_for_function("() => window.did_handshake")
        self.wait_until_rendered()

    def click_menu(self, title):
        self.page.locator("nav").get_by_text(title, exact=True).click()
        self.page.get_by_role("heading", name=title, level=1).wait_for()
        self.wait_until_rendered()

    def click_button(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def submit_field(self, label, value):
        field = self.page.get_by_label(label)
        field.fill(value)
        field.press("Enter")  # refocuses the field, which a review list blurs when it renders

    def upload_file(self, path):
        self.page.locator("input[type=file]").set_input_files(path)
        self.page.locator(".q-uploader__file--uploaded").wait_for()

    def wait_until_rendered(self):
        self.page.wait_for_function(IS_RENDERED)

    def wait_for_text(self, text, within=".content"):
        self.page.locator(within).get_by_text(text).first.wait_for()

    def wait_for_job(self, title):
        """Wait until the job finishes, close its card, and return its report."""
        self.wait_for_text(f"{title}: ", within=".job")
        report = self.page.locator(".job").inner_text()
        self.click_button("Close")
        self.page.locator(".job").wait_for(state="hidden")
        return report

    def _record_console_error(self, message):
        if message.type == "error":
            self.script_errors.append(message.text)


@pytest.fixture
def tab(page, login_url):
    """A logged-in tab. An external request or a script error fails the test."""
    tab = Tab(page, login_url)
    yield tab
    assert page.blocked_urls == []
    assert tab.script_errors == []
