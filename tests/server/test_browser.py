"""End-to-end tests of the guide, the style and the favourites in Neo4j Browser."""

from pathlib import Path

import pytest

from graphsec.server import browser
from tests import case

CREATE_DATA_TRANSFER = """([name, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
}"""


def test_guide_query_renders_styled_graph_and_favourites_import(graph, page):
    if graph._store.server is None:
        pytest.skip("only a workspace's server has the guide")
    graph.load(case.build_tables())
    details = graph.browser(open=False)
    page.set_default_timeout(60_000)
    page.goto(details["browser"])
    page.get_by_test_id("password").fill(Path(details["password_file"]).read_text())
    page.get_by_test_id("connect").click()

    guide = page.get_by_test_id("frame").filter(has_text="Your graph")
    guide.get_by_test_id("nextSlide").first.click()
    page.locator("pre.runnable", has_text="// account").click()
    page.locator(".monaco-editor", has_text="requested_uid").first.wait_for()
    page.get_by_test_id("editor-Run").click()
    user_node = page.locator("g.node", has_text="AnnLee").first
    assert (
        user_node.locator("circle.b-outline").get_attribute("fill")
        == browser.NODE_STYLES["User"][0]
    )
    assert page.locator("g.node").count() == 7

    transfer = page.evaluate_handle(
        CREATE_DATA_TRANSFER, [browser.FAVOURITES_FILE, list(browser.build_favourites())]
    )
    page.dispatch_event("[data-testid=main]", "drop", {"dataTransfer": transfer})
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_test_id("expandFolder-Trees").click()
    page.get_by_text("How did one post spread?").first.wait_for()
    assert page.blocked_urls == []


def test_save_writes_favourites_and_style(cli, tmp_path):
    cli("browser", "--save", tmp_path / "output")
    assert 'caption: "{handle} {id}"' in (tmp_path / "output" / browser.STYLE_FILE).read_text()
    assert (
        tmp_path / "output" / browser.FAVOURITES_FILE
    ).read_bytes() == browser.build_favourites()
