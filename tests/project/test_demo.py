import re

import pytest

from graphsec import InputError, demo


def test_demo_recovers_the_ground_truth(graph):
    summaries = dict(demo.run_demo(graph))
    assert re.fullmatch(r"([\d,]+) of \1 trees measured exactly", summaries["cascades"])
    counts = map(int, re.findall(r"\d+", summaries["link, learned"]))
    true_positive_count, held_out_count, false_positive_count = counts
    assert true_positive_count > 0.7 * held_out_count
    assert false_positive_count < 0.1 * true_positive_count
    for analysis in ("trace", "coordination", "behaviour"):
        assert re.fullmatch(r"(\d+) of \1 .* detected, 0 false positives", summaries[analysis])
    for analysis in ("topic", "anomaly", "anomaly, gnn", "witness"):
        accuracy, baseline = map(int, re.findall(r"(\d+)%", summaries[analysis]))
        assert accuracy > baseline + 10


def test_demo_rejects_a_workspace_that_it_did_not_create(tmp_path):
    demo.prepare_workspace(tmp_path / "demo")
    (tmp_path / "demo" / "neo4j").mkdir()
    demo.prepare_workspace(tmp_path / "demo")
    (tmp_path / "work" / "neo4j").mkdir(parents=True)
    with pytest.raises(InputError, match="separate directory"):
        demo.prepare_workspace(tmp_path / "work")
