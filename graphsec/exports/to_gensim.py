"""Posts as a bag-of-words corpus in gensim's format. This module does not import gensim."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from graphsec.analysis.text_sample import tokenise_texts
from graphsec.errors import InputError
from graphsec.exports.export_filter import select_nodes
from graphsec.options.exports import SelectionOptions
from graphsec.schema.tables import TEXT, TEXTS
from graphsec.store import Store
from graphsec.store.batches import iter_nodes
from graphsec.text.lda import build_vocabulary

CHUNK_SIZE = 20_000

type BagOfWords = list[tuple[int, int]]


class Corpus:
    """A re-iterable stream of `(word index, count)` lists, one for each post that has a text.

    The tokens are kept in temporary files, which are deleted with this object. Iteration keeps one
    chunk in memory and does not query the graph.

    Attributes:
        uids: The uid of each document's post, in iteration order.
        vocabulary: The word for each index, as gensim's `id2word` takes it.
    """

    def __init__(self, chunks: Iterable[pl.DataFrame]) -> None:
        self._directory = TemporaryDirectory(prefix="graphsec-corpus-")
        self._paths: list[Path] = []
        self.uids: list[str] = []
        for index, posts in enumerate(chunks):
            self.uids.extend(posts["uid"])
            self._paths.append(path := Path(self._directory.name, f"{index}.parquet"))
            pl.Series("words", tokenise_texts(posts["text"]), TEXTS).to_frame().write_parquet(path)
        self.vocabulary = dict(enumerate(build_vocabulary(self._iter_documents(), len(self))))

    def __len__(self) -> int:
        return len(self.uids)

    def __iter__(self) -> Iterator[BagOfWords]:
        indexes = {word: index for index, word in self.vocabulary.items()}
        for words in self._iter_documents():
            yield sorted(Counter(indexes[word] for word in words if word in indexes).items())

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} posts and {len(self.vocabulary):,} words>"

    def _iter_documents(self) -> Iterator[list[str]]:
        for path in self._paths:
            yield from pl.read_parquet(path)["words"].to_list()


def build_corpus(store: Store, selection: SelectionOptions) -> Corpus:
    """Tokenise the selected posts as `topics` does. Raise `InputError` if they share no word."""
    with store.writer_lock:
        nodes = select_nodes(store, selection).posts
        schema = {"uid": TEXT, "text": TEXT}
        corpus = Corpus(iter_nodes(store, "exports/get_post_texts", schema, nodes, CHUNK_SIZE))
    if not corpus.vocabulary:
        raise InputError(
            f"The {len(corpus):,} selected posts with a text share no words; select more posts."
        )
    return corpus
