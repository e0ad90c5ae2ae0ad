from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsec.analysis.search.ranking import DEFAULT_WEIGHTS, get_weights_path
from graphsec.errors import InputError

START = datetime(2024, 3, 1, tzinfo=UTC)
OSLO, LIMA = (59.9, 10.7), (-12.0, -77.0)
SUBJECTS = ("storm", "strike", "quake")


def build_post(post_id, text, day=0, location=(None, None), **columns):
    created_at = START + timedelta(days=day)
    row = {"network": "n", "id": post_id, "text": text, "created_at": created_at}
    return row | {"lat": location[0], "lon": location[1]} | columns


POSTS = [
    build_post("both", "ransomware hits the hospital lockbit"),
    build_post("new", "new ransomware lockbit spreading"),
    build_post("again", "ransomware gang lockbit again"),
    build_post("related", "lockbit took our files"),
    build_post("ward", "visiting hours at the hospital"),
    build_post("oslo", "flood in one street", 1, OSLO),
    build_post("lima", "flood in our street", 20, LIMA),
    build_post("viral", "flood in this street", 10, reposts=9000),
    build_post("repost", "flood in this street", 10, kind="repost", parent="viral"),
    build_post("copy", "RT @ann: Flood in this street!", 11),
    build_post("cve", "patch CVE-2024-1234 from evil.example now"),
    build_post("other-cve", "1234 people read about CVE-2024-9999"),
    build_post("chinese", "医院遭到勒索软件攻击"),
    build_post("water", "今天停水"),
    *(build_post(f"filler{n}", f"lunch number {n}") for n in range(30)),
    *(
        build_post(f"{subject}{n}", f"{subject} report {n}", reposts=10**n)
        for subject in SUBJECTS
        for n in range(4)
    ),
]


@pytest.fixture(scope="module")
def graph(module_graph):
    module_graph.load({"posts": pl.DataFrame(POSTS)})
    with module_graph.driver.session() as session:
        session.run("CREATE (:Post {id: 'external', text: 'ransomware hospital flood'})").consume()
    return module_graph


@pytest.fixture
def weights_path(graph):
    path = get_weights_path(graph._store.directory)
    yield path
    path.unlink(missing_ok=True)


def search_ids(graph, words, **options):
    return graph.search(words, **options)["id"].tolist()


def test_post_with_all_terms_ranks_first_and_external_nodes_are_excluded(graph):
    result_ids = search_ids(graph, "Ransomware at the hospital", expand=False)
    assert result_ids[0] == "both"
    assert set(result_ids) == {"both", "new", "again", "ward"}


def test_post_that_matches_only_an_expansion_term_ranks_last(graph):
    assert search_ids(graph, "ransomware")[3:] == ["related"]


def test_spread_time_and_location_each_order_equal_text_scores(graph):
    assert search_ids(graph, "flood") == ["viral", "lima", "oslo"]  # duplicates are removed
    assert search_ids(graph, "flood", at="2024-03-02")[0] == "oslo"
    assert search_ids(graph, "flood", near=LIMA)[0] == "lima"
    assert search_ids(graph, "flood", since="2024-03-03", until="2024-03-20") == ["viral"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("cve-2024-1234", ["cve"]),
        ("evil.example", ["cve"]),
        ('"visiting hours"', ["ward"]),
        ('"hours visiting"', []),
        ("勒索攻击", ["chinese"]),
        ("水", ["water"]),
        ("the", []),
    ],
)
def test_identifiers_phrases_and_chinese_text_match(graph, words, expected):
    assert search_ids(graph, words) == expected


@settings(max_examples=15)
@given(st.text('ab水 \\"()[]{}^~*?:+-!&|/', max_size=12))
def test_query_is_never_parsed_as_lucene_syntax(graph, special_characters):
    assert "ward" in search_ids(graph, f"visiting NOT {special_characters}", expand=False)


def test_score_is_the_weighted_sum_of_the_features(graph, cli, tmp_path):
    cli("search", "flood", "street", "--near", *LIMA, "--features", "-o", tmp_path / "results.csv")
    for row in pl.read_csv(tmp_path / "results.csv").rows(named=True):
        expected = sum(row[feature] * weight for feature, weight in DEFAULT_WEIGHTS.items())
        assert row["score"] == pytest.approx(expected)
        assert (row["place"] == 1) == (row["id"] == "lima")


def test_learned_weights_generalise_to_other_queries(graph, cli, weights_path, tmp_path):
    assert search_ids(graph, "quake", expand=False)[0] == "quake3"
    rows = [(subject, "n", f"{subject}0", 1) for subject in SUBJECTS[:2]]
    labels = pl.DataFrame(rows, ["query", "network", "id", "relevance"], orient="row")
    labels.write_csv(tmp_path / "relevance.csv")
    assert "1.000 on held-out searches" in cli("learn-search", tmp_path / "relevance.csv").stderr
    assert search_ids(graph, "quake", expand=False)[0] == "quake0"


def test_labels_with_a_target_time_and_location_raise_those_weights(graph, weights_path):
    labels = {"query": "flood", "network": "n", "id": ["oslo", "viral"], "relevance": [2, 0]}
    target = {"lat": OSLO[0], "lon": OSLO[1], "at": "2024-03-02"}
    result = graph.learn_search(pl.DataFrame(labels | target))
    assert result.weights["place"] > DEFAULT_WEIGHTS["place"]
    assert result.weights["time"] > DEFAULT_WEIGHTS["time"]
    assert repr(result) == "<LearningResult of 1 searches: nDCG@10 1.000 default>"


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"query": "flood"}, "need the columns"),
        ({"query": "flood", "relevance": "high"}, "relevance of at least 0"),
        ({"query": "lunch", "relevance": 1}, "No search finds"),
    ],
)
def test_invalid_labels_do_not_write_weights(graph, weights_path, labels, message):
    with pytest.raises(InputError, match=message):
        graph.learn_search(pl.DataFrame({"network": "n", "id": ["oslo"]} | labels))
    assert not weights_path.exists()


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (" ?! ", {}, "no words"),
        ("flood " * 100, {}, "limit of 500"),
        ("flood", {"near": (100, 0)}, "`near` must be at most 90"),
        ("flood", {"at": "teatime"}, "`at` must be a date"),
        ("flood", {"limit": 0}, "`limit` must be at least 1"),
        (["flood"], {}, "`words` must be a string"),
    ],
)
def test_invalid_search_options_are_rejected(graph, words, options, message):
    with pytest.raises(InputError, match=message):
        graph.search(words, **options)


def test_invalid_weights_file_is_named_in_the_error(graph, weights_path):
    weights_path.parent.mkdir(exist_ok=True)
    weights_path.write_text('{"bm25": "much"}')
    with pytest.raises(InputError, match=r"search\.json does not map"):
        graph.search("flood")
