import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsec.text.features import MAX_CHARACTERS, TextFeatures

TEXTS = pl.Series(["reset your password", "your password leaked", "密码泄露", "修改密码"])


@pytest.fixture(scope="module")
def features():
    return TextFeatures.fit(TEXTS, min_document_frequency=1)


def test_similarity_is_positive_only_with_common_ngrams(features):
    rows = features.transform(pl.Series(["PASSWORDS", "你的密码"]))
    similarities = (rows @ features.transform(TEXTS).T).toarray()
    assert (similarities > 0).tolist() == [[True, True, False, False], [False, False, True, True]]


def test_word_and_character_features_are_normalised_separately(features):
    rows = features.transform(pl.Series(["your password", None, "", "a" * 3 * MAX_CHARACTERS]))
    assert pytest.approx([2, 0, 0, 1]) == rows.power(2).sum(axis=1).A1


def test_rare_ngrams_are_dropped_and_restored_by_a_union(features):
    frequent_features = TextFeatures.fit(TEXTS)
    assert 0 < len(frequent_features.buckets) < len(features.buckets)
    assert np.array_equal(frequent_features.merge_features(features).buckets, features.buckets)


@settings(max_examples=25)
@given(st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_row_does_not_depend_on_the_other_texts_in_a_batch(features, texts):
    rows = features.transform(pl.Series([*texts, "your 密码"]))
    assert (rows[-1] != features.transform(pl.Series(["your 密码"]))).nnz == 0
    assert np.isfinite(rows.data).all()
