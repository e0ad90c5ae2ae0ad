"""Keyword extraction by TextRank (Mihalcea and Tarau, EMNLP 2004)."""

from collections import Counter
from collections.abc import Iterable

import networkx as nx

from graphsec.text.tokenisation import extract_content_words

WINDOW_SIZE = 4  # words


def extract_keywords(texts: Iterable[str], count: int) -> list[str]:
    """Return the `count` content words with the highest PageRank in the co-occurrence graph.

    An edge's weight is the number of times that its words occur within `WINDOW_SIZE` words.
    """
    edge_weights: Counter[tuple[str, str]] = Counter()
    for words in map(extract_content_words, texts):
        for index, word in enumerate(words):
            neighbours = words[index + 1 : index + WINDOW_SIZE]
            edge_weights.update(
                (min(word, other), max(word, other)) for other in neighbours if other != word
            )
    graph = nx.Graph((*edge, {"weight": weight}) for edge, weight in sorted(edge_weights.items()))
    ranks = nx.pagerank(graph, max_iter=200)
    return sorted(ranks, key=lambda word: (-ranks[word], word))[:count]
