"""Find posts by their text, through the full-text index."""

import re

import polars as pl

from graphsec.errors import OptionError
from graphsec.store import Store, lookup
from graphsec.text.near_duplicates import match_near_duplicates
from graphsec.text.tokenisation import (
    HAN_RANGES,
    LINK_PATTERN,
    MENTION_PATTERN,
    build_deduplication_keys,
)

MATCHES_SCHEMA = {"node": lookup.NODE_DTYPE, "text": pl.String}
MIN_KEY_BYTES = 20  # about four English words or seven Chinese characters
TERM_PATTERN = rf"[{HAN_RANGES}]{{1,2}}|[^\W{HAN_RANGES}]{{1,40}}"
QUERY_TERM_COUNT = 24  # approximate; more terms only slow the search
INITIAL_LIMIT = 200
LIMIT_GROWTH_FACTOR = 8
NO_LIMIT = 2**31 - 1


def find_posts_with_words(store: Store, words: str) -> pl.Series:
    """Return the nodes of the posts that contain all `words`. A run of Chinese is a phrase."""
    terms = re.findall(r"\w+(?:['.]\w+)*", words)
    if not terms:
        raise OptionError("words", "a text with at least one word", words)
    query = " ".join(f'+"{term}"' for term in terms)
    return _search_text(store, query, NO_LIMIT).drop_nulls()["node"]


def find_near_duplicate_posts(store: Store, text: str) -> pl.Series:
    """Return the nodes of the posts whose text is a near-duplicate of `text`.

    The index ranks likely duplicates first, so the limit grows only while the second half of the
    results still contains one.
    """
    query = " ".join(f'"{term}"' for term in _sample_query_terms(text))
    limit = INITIAL_LIMIT
    while True:
        matches = _search_text(store, query, limit)
        is_duplicate = match_near_duplicates(text, matches["text"])
        if len(matches) < limit or not is_duplicate[limit // 2 :].any():
            return matches["node"].filter(is_duplicate)
        limit *= LIMIT_GROWTH_FACTOR


def select_query_texts(texts: pl.Series) -> list[str]:
    """Return the first text with each copy key, except short keys, which unrelated posts share."""
    keys = build_deduplication_keys(texts)
    is_selected = keys.is_first_distinct() & (keys.str.len_bytes() >= MIN_KEY_BYTES)
    return texts.filter(is_selected).to_list()


def _sample_query_terms(text: str) -> list[str]:
    """Return distinct words and Chinese bigrams, evenly spaced over `text`."""
    terms = list(
        dict.fromkeys(
            re.findall(TERM_PATTERN, re.sub(f"{LINK_PATTERN}|{MENTION_PATTERN}", " ", text))
        )
    )
    return terms[:: max(len(terms) // QUERY_TERM_COUNT, 1)]


def _search_text(store: Store, query: str, limit: int) -> pl.DataFrame:
    return store.read_columns("tracing/search_text", MATCHES_SCHEMA, query=query, limit=limit)
