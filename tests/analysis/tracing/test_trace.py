import pandas as pd
import polars as pl
import pytest

from graphsec.analysis.tracing.pipeline import Trace
from graphsec.errors import InputError
from tests.builders import build_post, build_posts

CLAIM = "The bridge at the old mill has been closed after a crack appeared"
CHINESE_CLAIM = "老磨坊旁边的大桥出现裂缝已经封闭请大家绕行"


@pytest.fixture(scope="module")
def story_graph(module_graph):
    posts = build_posts(
        build_post(
            "origin", "ann", 0, text=f"{CLAIM} https://news.example/bridge https://news.example"
        ),
        build_post("early", "bob", -500, "origin"),
        build_post("backdated", "cat", -900, text=CLAIM, flag="backdated"),
        build_post(
            "reply", "dan", 60, "origin", kind="reply", text="Unrelated: https://cats.example/1"
        ),
        build_post("cats", "eve", 70, text="A cat on the old bridge https://cats.example/1"),
        build_post("home", "eve", 80, text="My favourite paper https://news.example"),
        build_post(
            "translation",
            "anna",
            600,
            network="y",
            text=f"{CHINESE_CLAIM} http://www.news.example/bridge/",
        ),
        build_post("copy", "danny", 700, network="y", text=f"紧急{CHINESE_CLAIM}！"),
        *(
            build_post(f"spam{n}", "fay", 800 + n, network="y", text=f"{CLAIM} {n}")
            for n in range(250)
        ),
    )
    links = {"id_a": ["ann", "dan"], "id_b": ["anna", "danny"], "status": ["seed", "rejected"]}
    links = pl.DataFrame({"network_a": "x", "network_b": "y", **links})
    module_graph.load({"posts": posts, "links": links})
    return module_graph


def test_trace_does_not_expand_from_descendant_posts(story_graph):
    via = story_graph.trace("reply").posts.set_index("id")["via"]
    assert via.index.str.startswith("spam").sum() == 250
    assert via[~via.index.str.startswith("spam")].to_dict() == {
        "origin": "start",
        "early": "tree",
        "reply": "tree",
        "backdated": "text",
        "translation": "link",
        "copy": "text",
    }


def test_backdated_post_is_not_the_first_appearance(story_graph):
    first = story_graph.trace(words="bridge crack").first
    assert first[["network", "id", "undated"]].to_numpy().tolist() == [
        ["x", "origin", 2],
        ["y", "translation", 0],
    ]


def test_carriers_exclude_rejected_links(story_graph):
    carriers = story_graph.trace(link="news.example/bridge").carriers
    assert carriers[["from_account", "to_account"]].to_numpy().tolist() == [["x:ann", "y:anna"]]


def test_hops_limit_the_search(story_graph):
    assert set(story_graph.trace(words="大桥 裂缝", hops=0).posts["id"]) == {"translation", "copy"}


def test_words_are_not_parsed_as_lucene_syntax(story_graph):
    assert "cats" in set(story_graph.trace(words='cat:* "bridge~ (old', hops=0).posts["id"])


def test_trace_has_a_short_repr_and_escaped_html():
    posts = pd.DataFrame({"text": ["<script>alert(1)</script>", "second"]})
    trace = Trace(posts, posts[:1], posts[:0], posts[:0], posts[:0])
    assert repr(trace) == "<Trace with rows: posts 2, first 1, timeline 0, carriers 0, flagged 0>"
    assert "&lt;script&gt;" in trace._repr_html_()
    assert "<script>" not in trace._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one of `post`, `link` and `words`"),
        ({"post": "origin", "words": "bridge"}, "exactly one of `post`, `link` and `words`"),
        ({"words": "?!"}, "`words` must be a text with at least one word"),
        ({"words": "a" * 501}, "`words` must be at most 500 characters"),
        ({"words": "bridge", "hops": -1}, "`hops` must be at least 0"),
        ({"words": "zebra"}, "No post"),
        ({"link": "not a link"}, "No post"),
    ],
)
def test_invalid_options_raise_input_error(story_graph, options, message):
    with pytest.raises(InputError, match=message):
        story_graph.trace(**options)
