"""Mock servers on loopback. Every platform's base URL is one, so no test uses the network."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit

import polars as pl
import pytest

from graphsec.ingest.collectors import collect_responses
from graphsec.ingest.sources import read_source
from graphsec.options.collectors import CollectOptions

CREDENTIAL_VARIABLES = (
    "BLUESKY_HANDLE",
    "BLUESKY_APP_PASSWORD",
    "MASTODON_TOKEN",
    "X_BEARER_TOKEN",
)


@dataclass
class Request:
    path: str
    params: dict
    token: str | None


class MockRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, mock = urlsplit(self.path), self.server.mock
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        params = json.loads(content) if content else dict(parse_qsl(url.query))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ") or None
        request = Request(unquote(url.path), params, token)
        mock.requests.append(request)
        response = mock.faults.get(len(mock.requests)) or mock.handler(request)
        if response == "disconnect":
            return
        status, body, headers = response if isinstance(response, tuple) else (200, response, {})
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@dataclass
class MockServer:
    """`handler` maps a request to a JSON body, to (status, body, headers) or to "disconnect".

    `faults` overrides the responses to some requests, by their number, starting at 1.
    """

    url: str
    handler: object = lambda _: (404, {}, {})
    faults: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)


@pytest.fixture
def create_server():
    servers = []

    def start_server():
        server = HTTPServer(("127.0.0.1", 0), MockRequestHandler)
        server.mock = MockServer(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        servers.append(server)
        return server.mock

    yield start_server
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(autouse=True)
def server(create_server, monkeypatch):
    mock = create_server()
    for name in ("BLUESKY_SERVER", "MASTODON_SERVER", "X_SERVER"):
        monkeypatch.setenv(name, mock.url)
    for name in CREDENTIAL_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "*")
    return mock


@pytest.fixture(autouse=True)
def sleep_durations(monkeypatch):
    """The argument of each call to `time.sleep`, which is replaced with a stub."""
    durations = []
    clock = SimpleNamespace(sleep=durations.append, monotonic=time.monotonic, time=time.time)
    monkeypatch.setattr("graphsec.ingest.collectors.http_client.time", clock)
    return durations


@pytest.fixture
def run_collection(tmp_path):
    def collect_into_tmp_path(platform, requests=200, **options):
        parsed_options = CollectOptions.parse(platform=platform, requests=requests, **options)
        return collect_responses(parsed_options, tmp_path)

    return collect_into_tmp_path


@pytest.fixture
def read_saved_values():
    """A function that returns the distinct values of `columns` in one table of a collection."""

    def read_distinct_values(collection, table, *columns):
        batches = list(read_source(collection.file))
        assert not any(batch.rejected.height for batch in batches)
        frame = pl.concat(batch.rows.select(columns) for batch in batches if batch.table == table)
        return set(frame.to_series()) if len(columns) == 1 else set(frame.rows())

    return read_distinct_values
