import subprocess
import sys

import numpy as np
import polars as pl

from graphsec.text.near_duplicates import group_near_duplicates, match_near_duplicates

TEXTS = [
    "The water is rising fast on Mill Street, stay away",
    "Cheap flights to the coast this summer",
    "RT @ann: the water is rising fast on Mill Street, stay aw… http://t.example/x",
    "地铁二号线全线停运请大家绕行其他线路",
    "地铁二号线全线停运，请大家绕行其他线路啊",
]


def find_groups(texts):
    """Return each group as a tuple of indices into `texts`."""
    groups = group_near_duplicates(pl.Series(texts, dtype=pl.String))
    return {tuple(np.flatnonzero(groups == group)) for group in groups}


def test_reposts_and_small_edits_are_grouped():
    assert find_groups(TEXTS) == {(0, 2), (1,), (3, 4)}


def test_exact_matching_agrees_with_minhash_grouping():
    masks = [match_near_duplicates(text, pl.Series(TEXTS)) for text in TEXTS]
    assert {tuple(mask.arg_true()) for mask in masks} == find_groups(TEXTS)


def test_texts_with_empty_copy_keys_are_grouped_only_if_identical_and_not_empty():
    texts = [None, "", "", "http://a.example", "http://b.example", "http://a.example"]
    assert find_groups(texts) == {(0,), (1,), (2,), (3, 5), (4,)}
    assert find_groups([]) == set()


def test_random_texts_are_grouped_only_with_their_edits():
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz"), (300, 80))
    texts = ["".join(row) for row in letters]
    edited_texts = [text[:40] + "0" + text[41:] for text in texts]
    assert find_groups(texts + edited_texts) == {(index, index + 300) for index in range(300)}


def test_importing_the_module_does_not_load_numba():
    script = "import sys, graphsec.text.near_duplicates; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
