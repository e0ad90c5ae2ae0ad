"""Fit LDA topics to a sample of the posts, store them, and assign each post its dominant topic."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from graphsec import progress
from graphsec.analysis.text_sample import sample_documents, tokenise_texts
from graphsec.analysis.topics.security import match_security_words, read_security_words
from graphsec.analysis.topics.trends import summarise_trends
from graphsec.errors import InputError
from graphsec.options.topics import TopicsOptions
from graphsec.schema.tables import COUNT, TEXT, TIME
from graphsec.store import Store, lookup
from graphsec.store.batches import iter_nodes
from graphsec.text.lda import Lda, fit_lda

SAMPLE_SIZE = 30_000
NAME_WORD_COUNT, TOP_WORD_COUNT = 3, 10
RELEVANCE_LAMBDA = 0.6  # 1 ranks words by their probability in the topic, and 0 by their lift
MIN_SECURITY_FRACTION = 0.05  # of a topic's probability mass, on security words

POST_SCHEMA = {"node": COUNT, "text": TEXT, "created_at": TIME}


def discover_topics(store: Store, options: TopicsOptions) -> pl.DataFrame:
    """Replace the stored LDA topics with new ones. Return a row per topic, the largest first."""
    security_words = read_security_words(store.directory, options.security_words)
    parameters = {"count": options.count, "security_words": security_words}
    with store.record_run("topics", parameters, options.seed) as run:
        model = fit_model(sample_documents(store, SAMPLE_SIZE), options.count, options.seed)
        topics = describe_topics(model, security_words)
        store.write_until_done("topics/delete_about_edges")
        store.run_write("topics/replace_topics", topics=topics.to_dicts(), run=run.uid)
        assignments = _write_assignments(store, model)
        run.counts.update(topics=options.count, posts=len(assignments))
    return (
        topics.join(summarise_trends(assignments), on="topic", how="left", maintain_order="left")
        .with_columns(pl.col("posts").fill_null(0), pl.col("words").list.join(" "))
        .select("topic", "name", "security", "security_share", "posts", "peak", "trend", "words")
    )


def fit_model(documents: list[list[str]], topic_count: int, seed: int) -> Lda:
    """Return an LDA model whose topics are sorted by descending total weight."""
    if len(documents) < topic_count:
        raise InputError(
            f"{topic_count} topics need as many distinct texts, and the graph has "
            f"{len(documents)}; load more posts, or lower `count`."
        )
    model = fit_lda(documents, topic_count, seed)
    if len(model.words) < 2:
        raise InputError("The posts share fewer than 2 words, so no topics fit; load more posts.")
    return Lda(model.words, model.weights[np.argsort(-model.weights.sum(axis=1), kind="stable")])


def describe_topics(model: Lda, security_words: Sequence[str]) -> pl.DataFrame:
    """Return each topic's number, name, top words and probability mass on `security_words`.

    Words are ranked by relevance (Sievert and Shirley, 2014): log p(w | t) - (1 - λ) log p(w),
    where λ is `RELEVANCE_LAMBDA`.
    """
    probabilities = model.weights / model.weights.sum(axis=1, keepdims=True)
    marginals = model.weights.sum(axis=0) / model.weights.sum()
    relevance = np.log(probabilities) - (1 - RELEVANCE_LAMBDA) * np.log(marginals)
    top_words = model.words[np.argsort(-relevance, axis=1, kind="stable")[:, :TOP_WORD_COUNT]]
    is_security_word = match_security_words(model.words.tolist(), security_words)
    security_fractions = probabilities.astype(float) @ is_security_word
    return pl.DataFrame(
        {
            "topic": np.arange(len(probabilities)) + 1,
            "name": [" ".join(words[:NAME_WORD_COUNT]) for words in top_words],
            "words": top_words.tolist(),
            "security": security_fractions >= MIN_SECURITY_FRACTION,
            "security_share": security_fractions.round(3),
        }
    )


def assign_topics(model: Lda, posts: pl.DataFrame) -> pl.DataFrame:
    """Replace the `text` of `posts` with the dominant `topic`, and its proportion as `score`.

    A post with no word in the model's vocabulary has a uniform mixture, and is dropped.
    """
    texts = posts["text"].unique(maintain_order=True)
    mixtures = model.infer_mixtures(tokenise_texts(texts))
    assignments = texts.to_frame().with_columns(
        topic=mixtures.argmax(axis=1) + 1, score=mixtures.max(axis=1).astype(float).round(4)
    )
    return posts.join(assignments.filter(np.ptp(mixtures, axis=1) > 0), on="text").drop("text")


def _write_assignments(store: Store, model: Lda) -> pl.DataFrame:
    """Create each post's `ABOUT` edge. Return the `topic` and `created_at` of those posts."""
    nodes = lookup.read_post_nodes(store)
    batches = [pl.DataFrame(schema={"topic": COUNT, "created_at": TIME})]
    for posts in iter_nodes(store, "topics/get_post_texts", POST_SCHEMA, nodes):
        batch = assign_topics(model, posts)
        for (topic,), rows in batch.group_by("topic"):
            edges = rows.select("node", "score")
            store.write_frame("topics/create_about_edges", edges, topic=topic)
        batches.append(batch.select("topic", "created_at"))
    assignments = pl.concat(batches)
    progress.log_message(
        f"Assigned a topic to {len(assignments):,} of {len(nodes):,} posts; see `Graph.trends`."
    )
    return assignments
