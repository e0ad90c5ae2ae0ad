"""TF-IDF weights of terms and sentences, with each account's posts as one document."""

from dataclasses import dataclass

import polars as pl

from graphsec.schema.tables import TEXT
from graphsec.text.tokenisation import extract_content_words
from graphsec.utils.arrays import split_by_key

# A terminator that no space follows, as in a URL or a number, does not end a sentence.
SENTENCE_PATTERN = r"(?:[^.!?。！？\n]|[.!?]\S)+"
MAX_POST_LENGTH = 2_000  # characters
KEY_TERM_COUNT = 5
SENTENCES_PER_CHUNK = 250_000  # one row per word of all posts would take gigabytes


@dataclass(frozen=True)
class TermStatistics:
    """The terms of the accounts' posts.

    Attributes:
        sentence_chunks: One row per sentence, with its `post` (a row index), `account`, `text` and
            a list of its terms in `term`. No account is split between chunks.
        terms: Each `term` with its `count` and `document_frequency`, by descending count.
        weights: The TF-IDF `weight` of each `account` and `term`, L2-normalised per account.
        summaries: For each `account`, its top `terms`, its top `key_sentence`, its
            `sentence_count` and its mean `sentence_weight`. A sentence's weight is the mean weight
            of its terms.
    """

    sentence_chunks: list[pl.DataFrame]
    terms: pl.DataFrame
    weights: pl.DataFrame
    summaries: pl.DataFrame


def compute_term_statistics(posts: pl.DataFrame) -> TermStatistics:
    """Weight the terms of `posts`, which must be sorted by `account`.

    With n accounts, the smoothed IDF is log((1 + n) / (1 + document frequency)) + 1.
    """
    chunks = split_by_key(_split_sentences(posts), "account", SENTENCES_PER_CHUNK)
    counts = [
        explode_terms(chunk, "account").group_by("account", "term").len("count") for chunk in chunks
    ]
    terms = (
        pl.concat(counts)
        .group_by("term")
        .agg(pl.col("count").sum(), document_frequency=pl.len())
        .sort(["count", "term"], descending=[True, False])
    )
    account_count = sum(chunk["account"].n_unique() for chunk in chunks)
    idf = terms.select(
        "term", idf=((1 + account_count) / (1 + pl.col("document_frequency"))).log() + 1
    )
    weights = [_compute_weights(chunk_counts, idf) for chunk_counts in counts]
    summaries = pl.concat(map(_summarise_accounts, chunks, weights, strict=True))
    return TermStatistics(chunks, terms, pl.concat(weights), summaries)


def explode_terms(sentences: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Return one row per occurrence of a `term`, with the `columns` of its sentence."""
    return sentences.select(*columns, "term").explode("term")


def _split_sentences(posts: pl.DataFrame) -> pl.DataFrame:
    """Return the sentences that contain a term. Each distinct text is tokenised only once."""
    texts = pl.col("text").str.head(MAX_POST_LENGTH).str.extract_all(SENTENCE_PATTERN)
    sentences = (
        posts.with_row_index("post").select("post", "account", texts).explode("text").drop_nulls()
    )
    distinct_texts = sentences.select("text").unique()
    chunks = [distinct_texts.clear(), *distinct_texts.iter_slices(SENTENCES_PER_CHUNK)]
    return sentences.join(pl.concat(map(_add_terms, chunks)), on="text", maintain_order="left")


def _add_terms(sentences: pl.DataFrame) -> pl.DataFrame:
    """Add each sentence's content words as `term`, and drop the sentences that have none."""
    words = pl.Series(
        [" ".join(extract_content_words(text)) for text in sentences["text"]], dtype=TEXT
    )
    terms = words.str.split(" ").cast(pl.List(pl.Categorical))
    return sentences.with_columns(term=terms).filter(words != "")


def _compute_weights(counts: pl.DataFrame, idf: pl.DataFrame) -> pl.DataFrame:
    weight = pl.col("weight")
    return (
        counts.join(idf, on="term")
        .select("account", "term", weight=pl.col("count") * pl.col("idf"))
        .with_columns(weight / (weight**2).sum().sqrt().over("account"))
    )


def _summarise_accounts(sentences: pl.DataFrame, weights: pl.DataFrame) -> pl.DataFrame:
    weight = pl.col("weight")
    # Rounding keeps floating-point error from reordering equal weights between runs.
    descending_weight = -weight.round(9)
    sentences = sentences.with_row_index("sentence")
    sentence_weights = (
        explode_terms(sentences, "account", "sentence")
        .join(weights, on=["account", "term"])
        .group_by("sentence")
        .agg(weight.mean())
    )
    sentence_summaries = (
        sentences.select("sentence", "account", "text")
        .join(sentence_weights, on="sentence")
        .sort(descending_weight, "text")
        .group_by("account")
        .agg(
            key_sentence=pl.col("text").first().str.strip_chars(),
            sentence_count=pl.len(),
            sentence_weight=weight.mean(),
        )
    )
    key_terms = pl.col("term").head(KEY_TERM_COUNT).cast(TEXT).str.join(" ")
    return (
        weights.sort(descending_weight, "term")
        .group_by("account")
        .agg(terms=key_terms)
        .join(sentence_summaries, on="account")
    )
