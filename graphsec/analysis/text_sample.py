"""Tokenised samples of the posts' texts, for topics and search."""

import polars as pl

from graphsec.store import Store
from graphsec.text.tokenisation import build_deduplication_keys, extract_content_words

MAX_TEXT_LENGTH = 2_000


def tokenise_texts(texts: pl.Series) -> list[list[str]]:
    """Return the content words in the first `MAX_TEXT_LENGTH` characters of each text."""
    return [extract_content_words(text) for text in texts.str.head(MAX_TEXT_LENGTH)]


def deduplicate_texts(texts: pl.Series) -> pl.Series:
    """Keep the first of each set of duplicates, so that a widely forwarded text counts once."""
    return texts.filter(build_deduplication_keys(texts).is_first_distinct())


def sample_documents(store: Store, sample_size: int) -> list[list[str]]:
    """Return the content words of a systematic sample of up to about `sample_size` posts."""
    sample = store.read_columns("search/sample_texts", {"text": pl.String}, sample_size=sample_size)
    return [words for words in tokenise_texts(deduplicate_texts(sample["text"].sort())) if words]
