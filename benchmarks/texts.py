"""Generated texts whose words follow Zipf's law, each with one ground-truth topic."""

import numpy as np
import polars as pl

VOCABULARY_SIZE = 50_000
TOPIC_COUNT = 10
WORDS_PER_TEXT = 12
TOPIC_WORD_FRACTION = 0.4  # of a text's words; the rest have the same distribution in all topics


def format_word(rank: int) -> str:
    return f"w{rank}x"


def generate_zipf_texts(count: int, seed: int = 0) -> pl.DataFrame:
    """Return `count` rows of `text` and `topic`. The top word occurs in about 20% of the texts."""
    rng = np.random.default_rng(seed)
    frequencies = 1 / (np.arange(VOCABULARY_SIZE) + 3)
    ranks = rng.choice(VOCABULARY_SIZE, (count, WORDS_PER_TEXT), p=frequencies / frequencies.sum())
    topics = rng.integers(TOPIC_COUNT, size=count)
    # Each topic rotates the ranks by a different offset, which gives it different frequent words.
    offsets = (topics[:, None] + 1) * (VOCABULARY_SIZE // (TOPIC_COUNT + 1))
    topic_ranks = (ranks + offsets) % VOCABULARY_SIZE
    ranks = np.where(rng.random(ranks.shape) < TOPIC_WORD_FRACTION, topic_ranks, ranks)
    words = pl.Series([format_word(rank) for rank in range(VOCABULARY_SIZE)])
    texts = words.gather(ranks.ravel()).reshape(ranks.shape).arr.join(" ")
    return pl.DataFrame({"text": texts, "topic": topics})
