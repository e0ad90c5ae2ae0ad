"""The search pipeline: expand the query, retrieve candidates from the index, and rank them."""

import math
from functools import lru_cache

import polars as pl

from graphsec import progress
from graphsec.analysis.search import ranking
from graphsec.analysis.search.expansion import (
    DocumentFrequencies,
    build_lucene_query,
    parse_terms,
    select_expansion_terms,
)
from graphsec.analysis.text_sample import deduplicate_texts, sample_documents, tokenise_texts
from graphsec.options.search import MAX_MATCHES, SearchOptions
from graphsec.schema.tables import COUNT, NUMBER, TEXT, TIME
from graphsec.store import Store
from graphsec.text.tokenisation import build_deduplication_keys

BACKGROUND_SAMPLE_SIZE = 5_000
FEEDBACK_POST_COUNT = 100
MIN_CANDIDATES_PER_CRITERION = 100  # the criteria are text score, forwards, time and distance

CANDIDATE_SCHEMA = dict.fromkeys(("network", "id", "author", "text", "url"), TEXT) | {
    "created_at": TIME,
    "bm25": NUMBER,
    "forwards": COUNT,
    "followers": COUNT,
    "distance_km": NUMBER,
}
RESULT_COLUMNS = ("network", "id", "score", "author", "created_at", "text", "url")


def search_posts(store: Store, options: SearchOptions) -> pl.DataFrame:
    """Return posts by descending score. Of posts with duplicate texts, return the top one."""
    weights = ranking.read_weights(store.directory)
    count_per_criterion = max(MIN_CANDIDATES_PER_CRITERION, 3 * options.limit)
    candidates, expansion_terms = retrieve_candidates(store, options, count_per_criterion)
    if expansion_terms:
        progress.log_message(f"Also searched for: {', '.join(expansion_terms)}.")
    return (
        candidates.with_columns(
            score=ranking.compute_score(weights),
            deduplication_key=build_deduplication_keys(candidates["text"]),
        )
        .sort(-pl.col("score"), "created_at", "network", "id", nulls_last=True)
        .filter(
            pl.col("deduplication_key").is_first_distinct() | (pl.col("deduplication_key") == "")
        )
        .head(options.limit)
        .select(*RESULT_COLUMNS, *(ranking.FEATURES if options.features else ()))
    )


def retrieve_candidates(
    store: Store, options: SearchOptions, count_per_criterion: int
) -> tuple[pl.DataFrame, list[str]]:
    """Return the candidate posts with their ranking features, and the expansion terms."""
    terms = parse_terms(options.words)
    store.ensure_fulltext_index()
    background = _sample_background(store, store.read_rows("search/count_posts")[0]["posts"])
    expansion_weights = {}
    if options.expand:
        feedback = _read_feedback(store, terms, options)
        expansion_weights = select_expansion_terms(terms, feedback, background)
    candidates = store.read_columns(
        "search/get_candidates",
        CANDIDATE_SCHEMA,
        query=build_lucene_query(terms, expansion_weights),
        max_matches=MAX_MATCHES,
        count_per_criterion=count_per_criterion,
        at=options.at,
        near=options.near and {"latitude": options.near[0], "longitude": options.near[1]},
        since=options.since,
        until=options.until,
    )
    idf_weights = {term: -math.log(background.estimate_probability(term)) for term in terms}
    candidates = ranking.add_features(candidates, idf_weights, expansion_weights, options.at)
    return candidates, list(expansion_weights)


def _read_feedback(store: Store, terms: list[str], options: SearchOptions) -> DocumentFrequencies:
    """Return the document frequencies in the top matches of the unexpanded query."""
    matches = store.read_columns(
        "search/get_feedback_texts",
        {"text": TEXT},
        query=build_lucene_query(terms, {}),
        limit=FEEDBACK_POST_COUNT,
        since=options.since,
        until=options.until,
    )
    return DocumentFrequencies.from_documents(tokenise_texts(deduplicate_texts(matches["text"])))


@lru_cache(maxsize=4)
def _sample_background(store: Store, post_count: int) -> DocumentFrequencies:
    """Return the document frequencies in a sample. `post_count` only invalidates the cache."""
    return DocumentFrequencies.from_documents(sample_documents(store, BACKGROUND_SAMPLE_SIZE))
