"""Train, evaluate and annotate through `Graph` and the command line."""

import polars as pl
import pytest

from graphsec.errors import InputError
from graphsec.labels import inference
from graphsec.labels import items as graph_items
from tests.labels.phrases import CLASS_KEYWORDS, build_posts, load_posts


def match_ids(graph, pattern):
    return set(graph.query(f"MATCH {pattern} RETURN p.id AS id")["id"])


def filter_ids(rows, label):
    return set(rows.filter(label=label)["id"])


def test_annotate_scores_all_posts_and_a_rerun_only_new_or_changed_posts(
    graph, monkeypatch, tmp_path
):
    monkeypatch.setattr(graph_items, "BATCH_SIZE", 32)
    rows = build_posts(80)
    graph.query("CREATE (:Post {id: 'mine', text: 'jackpot'})")
    graph.train("anomaly", load_posts(graph, rows))
    assert graph.annotate("anomaly").scored == 80
    assert match_ids(graph, "(p:Anomalous)") == filter_ids(rows, "abnormal")

    texts = ["jackpot"] * 70 + [None, " "]
    new_posts = pl.DataFrame({"network": "x", "id": [f"n{n}" for n in range(72)], "text": texts})
    edited_post = {"network": "x", "id": "0", "text": "weather", "observed_at": "2030-01-01"}
    graph.load({"posts": pl.concat([new_posts, pl.DataFrame([edited_post])], how="diagonal")})
    result = graph.annotate("anomaly", tmp_path / "all.parquet")
    counts = result.scored, result.distinct, result.scored_before, result.without_text
    assert counts == (71, 2, 79, 2)
    assert "0" not in match_ids(graph, "(p:Anomalous)")

    exported = pl.read_parquet(tmp_path / "all.parquet")
    assert (len(exported), exported["label"].null_count()) == (152, 2)
    assert exported.select((pl.col("score") > 0.5) == (pl.col("label") == "abnormal")).min().item()
    assert set(exported["model"].drop_nulls()) == {result.model}


def test_rerun_completes_an_interrupted_annotation(graph, monkeypatch):
    monkeypatch.setattr(graph_items, "BATCH_SIZE", 16)
    rows = build_posts(60)
    graph.train("anomaly", load_posts(graph, rows))
    score_items = inference.score_items

    def interrupt_after_one_chunk(*arguments):
        yield next(score_items(*arguments))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(inference, "score_items", interrupt_after_one_chunk)
        with pytest.raises(KeyboardInterrupt):
            graph.annotate("anomaly")
    assert 0 < graph.annotate("anomaly").scored < 60
    assert match_ids(graph, "(p:Anomalous)") == filter_ids(rows, "abnormal")


def test_topics_are_relationships_that_retraining_replaces(graph):
    cues = {
        "lottery": CLASS_KEYWORDS["abnormal"],
        "other": CLASS_KEYWORDS["normal"],
        "phishing": ("login", "登录"),
    }
    rows = build_posts(90, cues=cues)
    labels = load_posts(graph, rows)
    graph.train("topic", labels)
    graph.annotate("topic")
    assert match_ids(graph, "(p)-[:ABOUT]->({name: 'lottery'})") == filter_ids(rows, "lottery")
    graph.verdict("topic", "0", "phishing")

    graph.train("topic", labels.with_columns(pl.col("label").replace("lottery", "prizes")))
    assert match_ids(graph, "(p)-[:ABOUT]->()") == {"0"}
    graph.annotate("topic")
    topics = graph.query("MATCH (t:Topic) RETURN t.name AS name, COUNT { (t)--() } AS posts")
    assert dict(topics.to_numpy()) == {"prizes": 29, "phishing": 31}


def test_word_list_trains_without_labels(graph, cli, tmp_path):
    load_posts(graph, rows := build_posts(20))
    (tmp_path / "words.txt").write_text("jackpot\n中奖\n", "utf-8")
    cli("train", "anomaly", "--words", tmp_path / "words.txt")
    cli("annotate", "anomaly")
    assert match_ids(graph, "(p:Anomalous)") == filter_ids(rows, "abnormal")
    assert "(your list)" in cli("why", "anomaly", "x:0").stdout


def test_commands_evaluate_train_explain_and_export(graph, cli, tmp_path):
    labels = load_posts(graph, build_posts(120)).with_columns(
        pl.col("label").replace({"abnormal": "spam", "normal": "ham"})
    )
    labels.write_csv(path := tmp_path / "labels.csv")
    options = "--positive", "spam", "--model", "rules"
    report = cli("evaluate", "anomaly", path, *options, "-o", tmp_path / "metrics.csv").stdout
    for expected in ("split by near-duplicate group", "word match", "majority", "true label"):
        assert expected in report
    metrics = pl.read_csv(tmp_path / "metrics.csv")
    assert metrics.filter(of="rules", figure="accuracy")["value"].item() > 0.95
    assert "No anomaly model" in cli("annotate", "anomaly", check=False).stderr

    trained = cli("train", "anomaly", path, *options, "--max-false-positives", 0.2)
    assert "Its threshold is" in trained.stderr
    cli("rules", "-o", tmp_path / "matrix.csv")
    assert pl.read_csv(tmp_path / "matrix.csv")["token"][0] == "[jackpot]"
    assert graph.why("anomaly", "0", top=1)["reason"].item().startswith(CLASS_KEYWORDS["abnormal"])


def test_max_false_positives_lowers_the_measured_rate(graph):
    noisy = pl.when(pl.int_range(300) % 3 == 0).then(pl.lit("normal")).otherwise("label")
    labels = load_posts(graph, build_posts(300)).with_columns(label=noisy)

    def measure_rate(**options):
        overall = graph.evaluate("anomaly", labels, folds=2, **options).overall
        return overall.set_index("figure")["linear"]["false_positive_rate"]

    assert measure_rate(max_false_positives=0.05) < 0.1 < measure_rate()


def test_invalid_arguments_raise_input_errors_and_keep_the_saved_model(graph, capsys, tmp_path):
    rows = build_posts(20).with_columns(text=pl.when(pl.col("id").cast(int) > 1).then("text"))
    labels = load_posts(graph, rows)
    unknown_labels = labels.with_columns(network=pl.lit("y"))
    saved = graph.train("anomaly", pl.concat([labels, unknown_labels[:3]]))
    warnings = capsys.readouterr().err
    assert "Skipped 3 labelled ids" in warnings
    assert "Skipped 2 labelled posts that have no text" in warnings

    cases = [
        ("needs two classes", labels.filter(label="normal"), {}),
        ("None of the 20 labelled ids", unknown_labels, {}),
        ("has any text", labels[:2], {}),
        ("no anomaly labels", None, {}),
        ("no rows for the task", labels.with_columns(task=pl.lit("topic")), {}),
        ("`model` must be one of linear", labels, {"model": "cnn"}),
        ("`first_posts` does not apply", labels, {"first_posts": 5}),
        ("`max_false_positives` must be less than 1", labels, {"max_false_positives": 5}),
        ("too few to calibrate", labels, {"max_false_positives": 0.01}),
        ("list is empty", None, {"words": []}),
        ("Cannot read a model", labels, {"start_from": tmp_path}),
        ("`model` cannot be rules", labels, {"start_from": "current", "model": "rules"}),
    ]
    for message, table, options in cases:
        with pytest.raises(InputError, match=message):
            graph.train("anomaly", table, **options)
    with pytest.raises(InputError, match=r"`task` must be one of .*, got 'spam'"):
        graph.annotate("spam")
    with pytest.raises(InputError, match="no rule matrix"):
        graph.rules()
    assert graph.annotate("anomaly").model == saved.model

    (saved.folder / "weights.npz").write_text("damaged")
    with pytest.raises(InputError, match="train one again"):
        graph.annotate("anomaly")


def test_results_have_a_short_repr(graph):
    training = graph.train("anomaly", load_posts(graph, build_posts(20)))
    assert repr(training) == (
        f"<TrainingResult anomaly model {training.model}: 20 examples of 2 classes>"
    )
    assert repr(graph.annotate("anomaly")).startswith(
        f"AnnotationResult(task='anomaly', model='{training.model}', scored=20,"
    )


def test_evaluate_accepts_link_arguments_by_position_or_keyword(graph, monkeypatch):
    monkeypatch.setattr(graph, "evaluate_link", lambda *arguments: arguments)
    expected = ("x", "y", "truth.csv")
    assert graph.evaluate("link", "x", "y", "truth.csv") == expected
    assert graph.evaluate("link", "x", "y", truth="truth.csv") == expected
    assert graph.evaluate("link", a="x", b="y", truth="truth.csv") == expected


def test_evaluate_rejects_the_arguments_of_its_other_form(graph):
    with pytest.raises(InputError, match="`folds` does not apply to the task 'link'"):
        graph.evaluate("link", "x", "y", truth="truth.csv", folds=3)
    with pytest.raises(InputError, match="`truth` does not apply to the task 'anomaly'"):
        graph.evaluate("anomaly", truth="truth.csv")
    with pytest.raises(InputError, match="requires the networks `a` and `b`, and `truth`"):
        graph.evaluate("link", "x", "y")


def test_evaluate_subcommand_errors_name_the_flag(cli):
    outcome = cli("evaluate", "anomaly", "--folds", 1, check=False)
    assert "--folds must be at least 2, got 1" in outcome.stderr
