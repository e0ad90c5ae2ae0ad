"""Tests against a real gensim. `make test-gensim` runs them in an environment that has it."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

import graphsec
from benchmarks.texts import TOPIC_COUNT, generate_zipf_texts
from graphsec import synthetic
from graphsec.text import lda
from tests.text.test_lda import generate_documents

gensim = pytest.importorskip("gensim", reason="`make test-gensim` runs these tests")

DOCS_PAGE = Path(__file__).parents[2] / "docs" / "gensim.md"


def test_mixtures_agree_with_gensim_inference():
    model = lda.fit_lda(generate_documents(), 4)
    words = model.words.tolist()
    reference = gensim.models.LdaModel(
        id2word=dict(enumerate(words)), num_topics=4, alpha=lda.ALPHA, eta=lda.ETA
    )
    reference.state.sstats = model.weights - lda.ETA
    reference.sync_state()
    mixed_document = ["a1", "a2", "a3", "c1"]
    gamma, _ = reference.inference([[(words.index(word), 1) for word in mixed_document]])
    np.testing.assert_allclose(
        model.infer_mixtures([mixed_document]), gamma / gamma.sum(), atol=1e-3
    )


def test_fit_recovers_ground_truth_topics_at_least_as_well_as_gensim():
    from benchmarks.topics import fit_gensim, fit_graphsec

    texts = generate_zipf_texts(200 * TOPIC_COUNT)
    tokens = texts["text"].str.split(" ").to_list()
    score, reference_score = (
        normalized_mutual_info_score(texts["topic"], fit_mixtures(tokens).argmax(axis=1))
        for fit_mixtures in (fit_graphsec, fit_gensim)
    )
    assert score >= reference_score > 0


def test_docs_example_fits_a_model_and_stores_its_topics(graph, monkeypatch):
    graph.load(synthetic.world(100, seed=1).tables)
    monkeypatch.setattr(graphsec, "open", lambda _: graph)
    namespace = {}
    for block in re.findall(r"```python\n(.*?)```", DOCS_PAGE.read_text(), re.DOTALL):
        exec(block, namespace)
    assignments = graph.query(
        "MATCH (p:Post {topic_model: 'gensim-lda'})-[:ABOUT]->(t:Topic) RETURN p.uid, t.name"
    )
    assert sorted(assignments["p.uid"]) == sorted(namespace["corpus"].uids)
    assert assignments["t.name"].nunique() > 1
    assert np.isfinite(namespace["coherence"])
