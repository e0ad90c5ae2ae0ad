"""Parse a search query, expand it by pseudo-relevance feedback, and format it for Lucene.

The expansion terms are the words that are much more frequent in the top matches than in the graph.
They need no training, and adapt to the vocabulary of each graph.
"""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Self

from graphsec.errors import InputError
from graphsec.text.tokenisation import HAN_RANGES, STOP_WORDS, tokenise_text

MAX_EXPANSION_TERMS = 6
MAX_EXPANSION_BOOST = 0.3  # a query term has a boost of 1
MIN_LIFT = 2

_HAN_PATTERN = re.compile(f"[{HAN_RANGES}]+")


@dataclass(frozen=True)
class DocumentFrequencies:
    """For each word, the number of documents that contain it, out of `document_count`."""

    counts: Counter[str]
    document_count: int

    @classmethod
    def from_documents(cls, documents: list[list[str]]) -> Self:
        return cls(Counter(word for words in documents for word in set(words)), len(documents))

    def estimate_probability(self, word: str) -> float:
        """Return the smoothed probability that a document contains `word`."""
        return (self.counts[word] + 0.5) / (self.document_count + 1)


def parse_terms(query: str) -> list[str]:
    """Return the words and "quoted phrases" of `query`, which has no other syntax.

    Unquoted Chinese text also yields its segments. Stop words are dropped, unless all terms are
    stop words.
    """
    terms = []
    for phrase, token in re.findall(r'"([^"]+)"|(\S+)', unicodedata.normalize("NFKC", query)):
        term = re.sub(r"^[\W_]+|[\W_]+$", "", (phrase or token).lower())
        terms.append(term)
        if token and _HAN_PATTERN.search(term):
            terms += [word for word in tokenise_text(term) if len(word) > 1]
    terms = [term for term in dict.fromkeys(terms) if term]
    if not terms:
        raise InputError("The search query has no words; specify at least one.")
    return [term for term in terms if term not in STOP_WORDS] or terms


def select_expansion_terms(
    terms: list[str], feedback: DocumentFrequencies, background: DocumentFrequencies
) -> dict[str, float]:
    """Return the words to add to `terms`, with weights that are scaled to a maximum of 1.

    A word's weight is its term of the Kullback-Leibler divergence, p * log(p / q), where p is its
    probability in `feedback` and q is its probability in `background`. It must occur in two
    feedback documents, and its lift p / q must be at least `MIN_LIFT`.
    """
    query_tokens = {token for term in terms for token in tokenise_text(term)}
    scores = {}
    for word, count in feedback.counts.items():
        probability = feedback.estimate_probability(word)
        lift = probability / background.estimate_probability(word)
        if count > 1 and word not in query_tokens and lift >= MIN_LIFT:
            scores[word] = probability * math.log(lift)
    top_words = sorted(scores, key=lambda word: (-scores[word], word))[:MAX_EXPANSION_TERMS]
    return {word: scores[word] / scores[top_words[0]] for word in top_words}


def build_lucene_query(terms: list[str], expansion_weights: dict[str, float]) -> str:
    """Return the disjunction of `terms` and the boosted expansion terms."""
    boosted_terms = (
        f"{_quote_term(word)}^{MAX_EXPANSION_BOOST * weight:.4f}"
        for word, weight in expansion_weights.items()
    )
    return " ".join([*map(_quote_term, terms), *boosted_terms])


def _quote_term(term: str) -> str:
    if len(term) == 1 and _HAN_PATTERN.match(term):
        return f"({term}* ?{term})"  # the index stores Chinese text as character bigrams
    return '"' + re.sub(r'["\\]', " ", term) + '"'
