"""Headless Chromium, with requests to other hosts blocked."""

import shutil
from urllib.parse import urlsplit

import pytest

LAUNCH_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if executable is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=LAUNCH_FLAGS)


@pytest.fixture
def page(chromium):
    """A new page. `page.blocked_urls` lists the URLs of its blocked requests to other hosts."""
    with chromium.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = context.new_page()
        page.blocked_urls = []

        def block_request(route):
            page.blocked_urls.append(route.request.url)
            route.abort()

        context.route(
            lambda url: urlsplit(url).hostname not in {"localhost", "127.0.0.1"}, block_request
        )
        yield page
