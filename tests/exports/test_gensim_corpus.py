"""`to_gensim`, which needs no gensim."""

import pytest

from graphsec import InputError
from graphsec.exports import to_gensim
from tests.builders import build_post, build_posts


@pytest.fixture
def flood_graph(graph):
    graph.load(
        build_posts(
            build_post("1", "ann", 0, text="The river river floods"),
            build_post("2", "bob", 1, text="RIVER bridge https://a.example"),
            build_post("3", "bob", 2, text="bridge closed", network="y"),
            build_post("4", "cat", 3, "1"),
        )
    )
    return graph


def test_corpus_streams_word_counts_repeatedly(flood_graph, monkeypatch):
    monkeypatch.setattr(to_gensim, "CHUNK_SIZE", 2)
    corpus, vocabulary = flood_graph.to_gensim()
    counts = [{vocabulary[index]: count for index, count in document} for document in corpus]
    assert dict(zip(corpus.uids, counts, strict=True)) == {
        "x:1": {"river": 2},
        "x:2": {"river": 1, "bridge": 1},
        "y:3": {"bridge": 1},
    }
    assert len(list(corpus)) == len(corpus) == 3


def test_selection_limits_the_corpus(flood_graph):
    corpus, vocabulary = flood_graph.to_gensim(network="x")
    assert (sorted(corpus.uids), vocabulary) == (["x:1", "x:2"], {0: "river"})
    with pytest.raises(InputError, match="share no words"):
        flood_graph.to_gensim(network="y")
