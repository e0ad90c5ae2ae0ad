"""Compare `graphsec annotate` with a baseline scikit-learn script, on all posts of a graph.

    python -m benchmarks.annotate [--posts 500000]

All texts are distinct, so graphsec gains nothing from deduplication. Its time includes the
start of the process; the script's does not. A first run on a tenth of the posts shows whether
memory grows with the graph.
"""

import argparse
from pathlib import Path

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

import graphsec
from benchmarks import timing
from benchmarks.texts import generate_zipf_texts

MAX_LABELS = 5_000
BATCH_SIZE = 10_000
WRITE_QUERY = "UNWIND $rows AS row MATCH (p:Post {uid: row[0]}) SET p.score = row[1]"


def run_baseline(graph: graphsec.Graph, model: Pipeline) -> None:
    """Read a row per post, score with scikit-learn, and write the scores back by key."""
    posts = graph.driver.execute_query("MATCH (p:Post) RETURN p.uid, p.text").records
    for start in range(0, len(posts), BATCH_SIZE):
        uids, texts = zip(*posts[start : start + BATCH_SIZE], strict=True)
        scores = model.predict_proba(texts)[:, 0].tolist()
        graph.driver.execute_query(WRITE_QUERY, rows=list(zip(uids, scores, strict=True)))


def run_benchmark(graph: graphsec.Graph, directory: Path, post_count: int) -> None:
    label = pl.when(pl.col("topic") < 2).then(pl.lit("abnormal")).otherwise(pl.lit("normal"))
    rows = generate_zipf_texts(post_count).select(
        "text", label=label, network=pl.lit("n"), id=pl.int_range(post_count)
    )
    initial_count = post_count // 10
    labelled = rows.head(min(MAX_LABELS, initial_count))
    for batch, total_count in (
        (rows[:initial_count], initial_count),
        (rows[initial_count:], post_count),
    ):
        graph.load({"posts": batch.drop("label")})
        graph.train("anomaly", labelled.drop("text"))  # removes the earlier predictions
        cost = timing.measure_command(directory, "annotate", "anomaly")
        print(f"{total_count:10,} posts {cost}", flush=True)
    print(
        f"{'no new posts':>16} {timing.measure_command(directory, 'annotate', 'anomaly')}",
        flush=True,
    )

    features = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3))
    model = make_pipeline(features, LogisticRegression()).fit(labelled["text"], labelled["label"])
    timing.print_speedup(
        "annotate", timing.measure_seconds(run_baseline, graph, model), cost.seconds
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=500_000)
    post_count = parser.parse_args().posts
    with timing.create_workspace() as (graph, directory):
        run_benchmark(graph, directory, post_count)


if __name__ == "__main__":
    main()
