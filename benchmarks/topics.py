"""Time the LDA fit and inference of graphsec against gensim's, with its default initialisation.

.venv-gensim/bin/python -m benchmarks.topics [--texts 30000], after `make test-gensim`
"""

import argparse
import time

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import LdaModel
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.texts import TOPIC_COUNT, generate_zipf_texts
from graphsec.text import lda

GENSIM_PASSES = 5


def fit_graphsec(documents: list[list[str]]) -> np.ndarray:
    return lda.fit_lda(documents, TOPIC_COUNT).infer_mixtures(documents)


def fit_gensim(documents: list[list[str]]) -> np.ndarray:
    dictionary = Dictionary(documents)
    dictionary.filter_extremes(no_below=2, no_above=lda.MAX_DOCUMENT_FRACTION, keep_n=lda.MAX_WORDS)
    corpus = [dictionary.doc2bow(document) for document in documents]
    priors = {"alpha": lda.ALPHA, "eta": lda.ETA}
    model = LdaModel(
        corpus,
        TOPIC_COUNT,
        dictionary,
        passes=GENSIM_PASSES,
        eval_every=None,
        random_state=0,
        **priors,
    )
    return model.inference(corpus)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=30_000)
    texts = generate_zipf_texts(parser.parse_args().texts)
    documents = texts["text"].str.split(" ").to_list()
    cpu_seconds = {}
    for name, fit_mixtures in {"graphsec": fit_graphsec, "gensim": fit_gensim}.items():
        fit_mixtures(documents[:100])  # warm-up: imports and JIT compilation
        start = time.process_time()
        predicted_topics = fit_mixtures(documents).argmax(axis=1)
        cpu_seconds[name] = time.process_time() - start
        nmi = normalized_mutual_info_score(texts["topic"], predicted_topics)
        print(f"{name:9} {cpu_seconds[name]:5.1f} CPU s, NMI with the true topics {nmi:.2f}")
    print(f"{cpu_seconds['gensim'] / cpu_seconds['graphsec']:.1f}x")


if __name__ == "__main__":
    main()
