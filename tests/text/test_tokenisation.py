import doctest

import polars as pl
import pytest

from graphsec.errors import InputError
from graphsec.text import tokenisation
from graphsec.text.textrank import extract_keywords


def test_doctests_pass():
    results = doctest.testmod(tokenisation)
    assert results.attempted
    assert not results.failed


def test_links_mentions_and_numbers_are_masked():
    tokens = tokenisation.mask_tokens("@Ann paid 30 at https://example.org/a?b=1")
    assert tokens == ["<user>", "paid", "<number>", "at", "<link>"]


def test_content_words_exclude_stop_words_and_masked_tokens():
    text = "RT @ann: The ＰＡＴＣＨ is out, 我们的密码泄露了 http://example.org 2024"
    assert tokenisation.extract_content_words(text) == ["patch", "密码", "泄露"]


def test_repost_has_the_copy_key_of_its_original():
    keys = tokenisation.build_deduplication_keys(
        pl.Series(["Bridge closed!", "RT @ann: bridge  CLOSED http://t.example"])
    )
    assert keys.to_list() == ["bridgeclosed"] * 2


def test_word_list_skips_comments_and_keeps_hashtags(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("\ufeff# a comment\nfree money\n\n #scam \n", "utf-8")
    assert tokenisation.read_word_list(path) == ["free money", "#scam"]
    path.write_bytes("中奖".encode("gbk"))
    with pytest.raises(InputError, match="not UTF-8"):
        tokenisation.read_word_list(path)


def test_textrank_ranks_the_most_central_word_first():
    texts = ["flood closes bridge", "rescue after flood", "flood warning tonight", "nice cake"]
    assert extract_keywords(texts, 1) == ["flood"]
    assert extract_keywords(["", "the"], 5) == []
