"""Every page, on a synthetic world that has been analysed."""

import polars as pl
import pytest

from graphsec.synthetic import NETWORKS, world


@pytest.fixture(scope="module")
def synthetic_world():
    return world(people=120)


@pytest.fixture(scope="module")
def analysed_graph(module_graph, synthetic_world):
    module_graph.load(synthetic_world.tables)
    module_graph.link(*NETWORKS)
    module_graph.annotate("witness")
    module_graph.topics(3)
    module_graph.behaviour(clusters=4)
    module_graph.coordination()
    return module_graph


def query_scalar(graph, query):
    return graph.query(query).iloc[0, 0]


def test_analysis_pages_render_stored_results(analysed_graph, synthetic_world, tab):
    page, trees = tab.page, analysed_graph.cascades()
    tab.open_path("/trees")
    tab.wait_for_text(f"{len(trees):,} trees")
    page.get_by_role("columnheader", name="Virality").click()
    first_row = page.locator("tbody tr").first
    first_row.get_by_text(f"{trees['structural_virality'].max():.2f}").click()
    tab.wait_for_text("Trace it over all networks")
    page.locator("canvas").nth(2).wait_for()

    tab.click_menu("Trace")
    tab.submit_field("Start from", synthetic_world.story.words)
    tab.wait_for_text(f"{len(synthetic_world.story.posts)} posts")
    page.locator("canvas").wait_for()
    assert "start=" in page.url

    tab.click_menu("Search")
    tab.submit_field("Words", "reservoir")
    tab.wait_for_text("reservoir", within=".highlight")
    tab.submit_field("Since (UTC)", "yesterday")
    tab.wait_for_text("“Since” must be a date", within=".notice")

    tab.click_menu("Topics")
    tab.wait_for_text(query_scalar(analysed_graph, "MATCH (t:Topic) RETURN t.name"))
    page.locator(".post").nth(4).wait_for()

    tab.click_menu("Behaviour")
    tab.wait_for_text(query_scalar(analysed_graph, "MATCH (c:Cluster) RETURN c.description"))
    tab.wait_for_text("Unusual accounts")

    tab.click_menu("Coordination")
    tab.wait_for_text("The posts behind")
    tab.wait_for_text(f"of {len(synthetic_world.group) * (len(synthetic_world.group) - 1) // 2}")
    tab.wait_until_rendered()
    assert page.locator("canvas").count() == 1
    assert page.locator(".notice").count() == 0


def test_keyboard_verdicts_are_stored(analysed_graph, tab):
    page = tab.page

    def wait_for_verdict_tags(*verdicts):
        tags = "[...document.querySelectorAll('.entry .tag')].slice(0, 2).map(e => e.innerText)"
        page.wait_for_function(f"expected => {tags}.join() === expected", arg=",".join(verdicts))

    def read_link_verdicts():
        return (
            analysed_graph.query(
                "MATCH (a)-[s:SAME_AS WHERE s.status IN ['accepted', 'rejected']]->() "
                "RETURN a.handle AS handle, s.status AS status ORDER BY status"
            )
            .to_numpy()
            .tolist()
        )

    tab.open_path("/identities")
    tab.wait_for_text("Shared linked friends")
    first_handle, second_handle = page.locator(".entry .strong").all_inner_texts()[:2]
    page.keyboard.type("yn")
    wait_for_verdict_tags("accepted", "rejected")
    assert read_link_verdicts() == [[first_handle, "accepted"], [second_handle, "rejected"]]
    page.keyboard.press("u")
    wait_for_verdict_tags("accepted", "")
    assert read_link_verdicts() == [[first_handle, "accepted"]]

    queue = analysed_graph.queue()
    tab.click_menu("Witnesses and flags")
    tab.wait_for_text("Words that counted")
    tab.wait_for_text("Profile place")
    page.keyboard.type("jnkkyu")
    tab.wait_for_text("other", within=".entry .tag")
    wait_for_verdict_tags("", "other")
    verdicts = analysed_graph.query(
        "MATCH (p:Post) WHERE p.witness_verdict IS NOT NULL RETURN p.id, p.witness_label"
    )
    assert verdicts.to_numpy().tolist() == [[queue["id"][1], "other"]]


def test_models_are_compared_trained_and_applied(analysed_graph, synthetic_world, tab, tmp_path):
    page = tab.page
    synthetic_world.split("rumour")[0].write_csv(labels_path := tmp_path / "labels.csv")
    tab.open_path("/models?task=rumour")
    tab.upload_file(labels_path)
    tab.click_button("Compare")
    assert "3 folds" in tab.wait_for_job("Comparing")
    tab.wait_for_text("majority", within="tbody")

    tab.click_button("Train")
    assert "Trained the rumour model" in tab.wait_for_job("Training")
    tab.click_button("Apply to the graph")
    page.get_by_role("link", name="Data").click()  # the job card is on every page
    assert "flagged" in tab.wait_for_job("Applying the model")
    assert query_scalar(analysed_graph, "MATCH (p:Rumour) RETURN count(p)") > 0

    tab.click_menu("Witnesses and flags")
    tab.click_button("Rumours")
    page.locator(".detail canvas").wait_for()


def test_suspect_queue_renders_accounts(analysed_graph, tab):
    uid = query_scalar(
        analysed_graph, "MATCH (u:User)-[:POSTED]->(p {kind: 'original'}) RETURN u.uid"
    )
    network, account_id = uid.split(":", 1)
    label = {"network": network, "id": account_id, "label": "suspect", "score": 0.9}
    analysed_graph.load({"labels": pl.DataFrame([label | {"source": "model"}])}, task="suspect")
    tab.open_path("/queue?task=suspect&place=ignored")
    tab.wait_for_text("In the graph", within=".detail")
    tab.page.locator(".detail .post").first.wait_for()
    tab.page.keyboard.press("n")
    tab.wait_for_text("normal", within=".entry .tag")
    assert analysed_graph.queue("suspect", reviewed=True)["verdict"].tolist() == ["normal"]


def test_tiles_are_fetched_only_by_the_map_page(analysed_graph, tab, mock_server):
    uid = query_scalar(analysed_graph, "MATCH (u)-[:CHECKED_IN]->() RETURN u.uid")
    tab.open_path(f"/account?uid={uid}")
    tab.page.locator("canvas").wait_for()
    assert not any("tiles" in path for path in mock_server.requested_paths)
    with tab.page.expect_popup() as popup:
        tab.page.get_by_text("Show on a street map").click()
    popup.value.locator("path.leaflet-interactive").first.wait_for(timeout=120_000)
    popup.value.wait_for_function("() => document.querySelector('.leaflet-tile')?.complete")
    assert any("tiles" in path for path in mock_server.requested_paths)
