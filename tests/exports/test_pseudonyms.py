"""The pseudonymisation of texts and rows, and the key file."""

import re

import polars as pl
import pytest

from graphsec import InputError
from graphsec.exports.pseudonyms import Pseudonymiser, read_key

PSEUDONYMISER = Pseudonymiser(b"a key for these tests")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @Ann_1: hi @bob.", "RT @user_T: hi @user_T."),
        ("cc @ann.bsky.social @ann@host.example", "cc @user_T @user_T"),
        ("转发//@小明-同学:地震了 ＠小红", "转发//@user_T:地震了 ＠user_T"),
        ("ask u/ann or /u/bob", "ask u/user_T or /u/user_T"),
        ("write to ann.lee+x@mail.example now", "write to T@email.invalid now"),
        ("see https://x.example/ann/1 ok", "see https://T.invalid/T ok"),
        ("x.example/ann and www.ann.example", "https://T.invalid/T and https://T.invalid/T"),
        ("见t.example/ann", "见https://T.invalid/T"),
        ("you/me, 3.5/10 @ noon", "you/me, 3.5/10 @ noon"),
    ],
)
def test_urls_emails_and_mentions_are_replaced(text, expected):
    assert re.sub("[0-9a-f]{20}", "T", PSEUDONYMISER.pseudonymise_text(text)) == expected


def test_mention_pseudonym_is_case_insensitive():
    upper, lower, other = map(PSEUDONYMISER.pseudonymise_text, ("@ANN", "@ann", "@anne"))
    assert upper == lower != other


def test_short_key_is_rejected(tmp_path):
    (tmp_path / "key").write_text("secret\n")
    with pytest.raises(InputError, match="could be guessed"):
        read_key(tmp_path / "key")


def test_pseudonyms_are_stable_across_releases():
    post = {"uid": "x:1", "network": "x", "author": "ann", "text": "@bob https://a.example/1"}
    assert PSEUDONYMISER.pseudonymise_rows("Post", pl.DataFrame([post])).row(0, named=True) == {
        "network": "x",
        "uid": "x:p819d2aa8e758826efc9f",
        "author": "uc71d7bc607e6cabdaf93",
        "text": "@user_ea336756e27c347fe39f "
        "https://537fc6e6a6aa9faed0ec.invalid/8e4fcc57b9b52b0b4f03",
    }
