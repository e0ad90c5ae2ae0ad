import numpy as np

from graphsec.text import lda

TOPIC_WORDS = [[f"{topic}{number}" for number in range(15)] for topic in "abcd"]


def generate_documents(count=200):
    """Return `count` documents, of which document i has six words of topic i % 4."""
    rng = np.random.default_rng(0)
    return [rng.choice(TOPIC_WORDS[index % 4], 6).tolist() for index in range(count)]


def test_fit_recovers_the_true_topics_deterministically():
    model = lda.fit_lda(generate_documents(), 4)
    main_topics = model.infer_mixtures(generate_documents()).argmax(axis=1).reshape(-1, 4)
    assert (main_topics == main_topics[0]).all()
    assert len(set(main_topics[0])) == 4
    np.testing.assert_array_equal(lda.fit_lda(generate_documents(), 4).weights, model.weights)


def test_out_of_vocabulary_words_give_a_uniform_mixture():
    assert (lda.fit_lda(generate_documents(), 4).infer_mixtures([["zzz"], []]) == 0.25).all()
    assert (lda.fit_lda([["one"], ["two"]], 2).infer_mixtures([["one"]]) == 0.5).all()


def test_topic_count_may_exceed_the_word_and_document_counts():
    mixtures = lda.fit_lda([["same"], ["same"], []], 5).infer_mixtures([["same"]])
    np.testing.assert_allclose(mixtures.sum(), 1, 1e-6)
