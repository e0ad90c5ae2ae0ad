"""An end-to-end session in the browser, starting from an empty graph."""

MARKUP = "<img src=/x onerror=window.injected=1></script>{{ 6 * 7 }} `${window.injected=1}`"
EMPTY_STATE_TITLES = {
    "Spread": "No posts yet",
    "Trace": "Which story?",
    "Identities": "No links to review",
    "Topics": "No topics yet",
    "Search": "What are you looking for?",
    "Behaviour": "No clusters yet",
    "Coordination": "No coordinated groups",
    "Witnesses and flags": "Nothing has a score for witness yet",
    "Data": "The graph is empty",
}


def test_empty_graph_is_loaded_annotated_and_reviewed(graph, tab, tmp_path):
    page = tab.page
    tab.open_path("/models?task=rumour")
    tab.wait_for_text("No rumour model yet")
    for menu_title, expected_text in EMPTY_STATE_TITLES.items():
        tab.click_menu(menu_title)
        tab.wait_for_text(expected_text)

    posts_path = tmp_path / "posts.csv"
    posts_path.write_text(
        "network,id,author,created_at,url,text\n"
        f"net,1,ann,2024-03-01T22:30Z,javascript:void(0),I see water in my street {MARKUP}\n"
        "net,9.06e+17,bob,2024-03-01T23:00Z,,An id that a spreadsheet rounded\n"
    )
    tab.upload_file(posts_path)
    tab.click_button("Load")
    assert "2 read = 1 loaded + 0 duplicate + 1 rejected" in tab.wait_for_job("Loading")
    tab.wait_for_text("id was rounded")

    tab.click_menu("Witnesses and flags")
    tab.click_button("Apply it")
    assert "Scored 1 items" in tab.wait_for_job("Applying the model")
    tab.submit_field("Geotag near", "100, 0")
    tab.wait_for_text("“Geotag near” must be at most 90", within=".notice")
    tab.submit_field("Geotag near", "")
    tab.wait_for_text("Fri 2024-03-01 22:30 UTC")
    tab.wait_until_rendered()
    tab.submit_field("Local time zone", "Asia/Tokyo")
    tab.wait_for_text("Sat 2024-03-02 07:30 JST")
    tab.wait_for_text("Fri 2024-03-01 22:30 UTC")
    assert page.locator(".text").text_content().endswith(MARKUP)
    assert page.locator("a[href^=javascript]").count() == 0

    page.keyboard.press("y")
    tab.wait_for_text("witness", within=".entry .tag")
    assert graph.query("MATCH (p:Witness) RETURN p.witness_verdict AS v")["v"][0] == "witness"

    tab.click_menu("Spread")
    page.get_by_role("cell", name=MARKUP).click()
    tab.wait_for_text(MARKUP, within=".post")
    page.locator("canvas").nth(2).wait_for()
    assert page.evaluate("window.injected") is None

    tab.click_menu("Data")
    page.get_by_label("Keywords").fill("soup")
    tab.click_button("Collect")
    assert "Collecting: done" in tab.wait_for_job("Collecting")
    assert graph.query("MATCH (p:Post {network: 'bluesky'}) RETURN p.text AS t")["t"][0] == (
        "A recipe for soup"
    )
