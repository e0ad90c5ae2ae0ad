import numpy as np
import polars as pl
import pytest

from graphsec.errors import InputError
from graphsec.labels.model_store import PRETRAINED_DIRECTORY

WITNESS_TEXT = "omg my street is flooded, I can see the water coming into our house"
NEWS_TEXT = "Officials say death toll rises to 12 after explosion, agency reports"
POSTS = [
    ("original", "ann", "2024-05-01T10:00Z", WITNESS_TEXT, None, None),
    ("copy", "bob", "2024-05-01T12:00Z", WITNESS_TEXT.upper() + "!!", 51.0, -114.0),
    ("repost", "cy", "2024-05-01T09:00Z", f"RT @ann: {WITNESS_TEXT}", None, None),
    ("unmatched", "cy", "2024-05-01T13:00Z", "RT @dee: so scared, our road is a river", None, None),
    ("news", "eve", "2024-05-01T08:00Z", NEWS_TEXT, 10.0, 10.0),
]
SCORES = [
    ("rumour", "original", "non-rumour", 0.2),
    ("rumour", "copy", "rumour", 0.6),
    ("rumour", "news", "rumour", 0.9),
    ("suspect", "cy", "suspect", 0.8),
    ("suspect", "eve", "normal", 0.1),
]


@pytest.fixture(scope="module")
def annotated_graph(module_graph):
    posts = pl.DataFrame(POSTS, ["id", "author", "created_at", "text", "lat", "lon"], orient="row")
    users = pl.DataFrame({"id": ["eve"], "location": ["Calgary, AB"]})
    module_graph.load({"posts": posts, "users": users}, network="x")
    with pytest.raises(InputError, match=r"score for witness yet; run `Graph\.annotate`"):
        module_graph.queue()
    assert not module_graph.has_scores("witness")
    module_graph.annotate("witness")
    labels = pl.DataFrame(SCORES, ["task", "id", "label", "score"], orient="row")
    module_graph.load({"labels": labels.with_columns(source=pl.lit("model"))}, network="x")
    return module_graph


def test_queue_ranks_a_witness_first_and_credits_the_earliest_author(annotated_graph):
    queue = annotated_graph.queue()
    assert queue[["id", "author", "copies"]].to_numpy().tolist() == [
        ["original", "ann", 2],
        ["unmatched", "dee", 0],
        ["news", "eve", 0],
    ]
    assert set(queue["why"][0].split(", ")) & {"my", "i", "our", "flooded"}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"since": "2024-05-01T11:00", "until": "2024-05-01T13:00"}, ["original"]),
        ({"near": (51.1, -114.1), "km": 20}, ["original"]),
        ({"near": (51.1, -114.1), "km": 5}, []),
        ({"place": "calgary"}, ["news"]),
        ({"place": "River", "near": (10, 10)}, ["unmatched", "news"]),
        ({"limit": 1}, ["original"]),
    ],
)
def test_filter_selects_groups_with_a_matching_post(annotated_graph, filters, expected):
    assert annotated_graph.queue(**filters)["id"].tolist() == expected


def test_unknown_event_and_verdict_are_rejected(annotated_graph):
    with pytest.raises(InputError, match="no event 'flod'; it has none"):
        annotated_graph.queue(event="flod")
    with pytest.raises(InputError, match="give other or witness"):
        annotated_graph.verdict("witness", "news", "witnes")
    annotated_graph.verdict("witness", "news", " Other")
    assert annotated_graph.queue(reviewed=True)["verdict"].dropna().tolist() == ["other"]
    annotated_graph.verdict("witness", "news", None)


def test_verdict_on_a_copy_removes_its_group(annotated_graph, cli):
    annotated_graph.verdict("witness", "copy", "witness")
    assert "omg" not in cli("queue").stdout
    assert "omg" in cli("queue", "--reviewed", "--near", 51, -114).stdout
    annotated_graph.verdict("witness", "copy", None)
    assert "omg" in cli("queue").stdout


def test_rumour_queue_filters_roots_without_collapsing_duplicates(annotated_graph):
    assert annotated_graph.has_scores("rumour")
    assert annotated_graph.queue("rumour")["id"].tolist() == ["news", "copy", "original"]
    assert annotated_graph.queue("rumour", limit=1)["author"].tolist() == ["eve"]
    assert annotated_graph.queue("rumour", since="2024-05-01T11:00")["id"].tolist() == ["copy"]
    assert annotated_graph.queue("rumour", place="nowhere").empty


def test_suspect_queue_omits_accounts_with_a_verdict(annotated_graph, cli):
    queue = annotated_graph.queue("suspect")
    assert queue[["id", "score"]].to_numpy().tolist() == [["cy", 0.8], ["eve", 0.1]]
    annotated_graph.verdict("suspect", "cy", "normal")
    assert annotated_graph.queue("suspect", limit=1)["id"].tolist() == ["eve"]
    assert "normal" in cli("queue", "suspect", "--reviewed").stdout
    annotated_graph.verdict("suspect", "cy", None)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["suspect", "--place", "Calgary"], "--place filters posts"),
        (["suspect", "--km", 5], "--km filters posts"),
        (["--near", 91, 0], "--near must be at most 90"),
        (["--since", "yesterday"], "--since must be a date"),
        (["--limit", 0], "--limit must be at least 1"),
        (["anomaly"], "score for anomaly yet; run `graphsec annotate`"),
    ],
)
def test_invalid_request_is_rejected(annotated_graph, cli, arguments, expected):
    assert expected in cli("queue", *arguments, check=False).stderr


def test_pretrained_model_contains_only_numeric_arrays():
    directory = PRETRAINED_DIRECTORY / "witness"
    assert {path.name for path in directory.iterdir()} == {
        "README.md",
        "model.json",
        "features.npz",
        "weights.npz",
    }
    for path in directory.glob("*.npz"):
        with np.load(path) as arrays:
            assert {array.dtype.name for array in arrays.values()} <= {"int32", "float32"}
