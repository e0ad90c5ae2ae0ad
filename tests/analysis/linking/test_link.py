"""End-to-end tests of `link` and its related commands, on a synthetic world."""

import json

import networkx as nx
import pandas as pd
import polars as pl
import pytest

from graphsec import InputError, synthetic
from tests.analysis.linking.network_fixtures import (
    build_follows,
    build_links,
    read_link_statuses,
    select_id_pairs,
)

A, B = synthetic.NETWORKS


@pytest.fixture(scope="module")
def world():
    return synthetic.world(160, posts=400, checkins=600, visits=0)


@pytest.fixture(scope="module")
def loaded_graph(module_graph, world):
    """The world without its seeds, and the networks x and y, whose accounts have only ids."""
    tables = {name: table for name, table in world.tables.items() if name != "links"}
    users = pl.DataFrame({"network": ["x"] * 9 + ["y"] * 9, "id": list("012345678") * 2})
    module_graph.load(tables, {"users": users})
    return module_graph


@pytest.fixture
def graph(loaded_graph):
    loaded_graph.driver.execute_query("MATCH ()-[link:SAME_AS|MAYBE_SAME_AS]->() DELETE link")
    return loaded_graph


def get_id_pairs(table):
    return set(table.select("id_a", "id_b").rows())


def test_commands_link_evaluate_and_explain(graph, world, cli, tmp_path):
    world.seeds.write_csv(tmp_path / "seeds.csv")
    world.identities.write_csv(tmp_path / "truth.csv")
    options = ["--seeds", tmp_path / "seeds.csv", "--candidates", 2, "-o", tmp_path / "out.csv"]
    assert "On held-out seeds: precision" in cli("link", A, B, *options).stderr
    table = pd.read_csv(tmp_path / "out.csv")
    proposals, test_pairs = select_id_pairs(table, "proposed"), get_id_pairs(world.hidden)
    assert len(proposals & test_pairs) > 0.9 * len(proposals)
    assert len(proposals & test_pairs) > 0.7 * len(test_pairs)
    assert select_id_pairs(table, "seed") == get_id_pairs(world.seeds)
    assert select_id_pairs(table, "candidate")

    metrics = graph.evaluate("link", A, B, truth=tmp_path / "truth.csv").iloc[0]
    assert metrics["recall"] == len(proposals & test_pairs) / len(test_pairs)
    assert metrics["hits@10"] >= metrics["hits@1"] > 0.9
    assert "mrr" in cli("evaluate", "link", A, B, "--truth", tmp_path / "truth.csv").stdout

    link = table[table.location_check == "confirmed"].iloc[0]
    explanation = graph.explain(f"{B}:{link.id_b}", f"{A}:{link.id_a}")
    assert (explanation.status, explanation.score) == ("proposed", pytest.approx(link.score))
    assert explanation.evidence.set_index("evidence").weight["friends"] > 0
    common_neighbours = {(a, b) for b, a in explanation.friends[["id_a", "id_b"]].to_numpy()}
    assert common_neighbours & get_id_pairs(world.seeds)
    assert explanation.colocations.km.min() < 1
    assert "Shared linked friends" in cli("explain", link.id_a, link.id_b).stdout
    cli("people", "-o", tmp_path / "people.csv")
    assert link.handle_a in (tmp_path / "people.csv").read_text()


def test_rerun_is_deterministic_and_preserves_verdicts(graph, world, cli):
    first_run = graph.link(A, B, world.seeds, candidates=1, seed=3)
    pd.testing.assert_frame_equal(graph.link(A, B, candidates=1, seed=3), first_run)

    queue = graph.review(A, B)
    assert queue.benefit.is_monotonic_decreasing
    assert queue.id_a.is_unique
    rejected, accepted = sorted(select_id_pairs(first_run, "proposed"))[:2]
    cli("review", "--reject", *rejected)
    cli("review", "--accept", *accepted)
    assert accepted[0] not in set(graph.review(limit=1000).id_a)

    rerun = graph.link(A, B, world.seeds, candidates=3, threshold=0.99)
    assert rejected not in set(zip(rerun.id_a, rerun.id_b, strict=True))
    assert rerun.attrs["seeds"] == world.seeds.height + 1
    statuses = {
        (a.split(":")[1], b.split(":")[1]): status
        for (a, b), status in read_link_statuses(graph).items()
    }
    assert (statuses[rejected], statuses[accepted]) == ("rejected", "accepted")
    stored_proposals = {pair for pair, status in statuses.items() if status == "proposed"}
    assert stored_proposals == select_id_pairs(rerun, "proposed")


def test_run_without_seeds_uses_and_reports_heuristic_seeds(graph, world):
    table = graph.link(A, B)
    proposals = select_id_pairs(table, "proposed")
    assert set(table.status) == {"proposed"}
    assert set(table.method) == {"handle", "learned"}
    assert "are used as heuristic seeds" in table.attrs["notes"][0]
    assert len(proposals & get_id_pairs(world.identities)) > 0.9 * len(proposals)


def test_insufficient_evidence_yields_a_note_and_no_proposals(graph):
    assert "Too few seeds: there are 0" in graph.link("x", "y").attrs["notes"][0]
    table = graph.link("x", "y", build_links(*((f"x:{i}", f"y:{i}") for i in range(8))))
    assert not select_id_pairs(table, "proposed")  # although the remaining accounts' ids are equal
    assert "no other kind of evidence" in table.attrs["notes"][0]


def test_fully_seeded_networks_yield_no_proposals(graph):
    cycle = [(i, (i + 1) % 9) for i in range(9)]
    graph.load(pl.concat(build_follows(network, cycle) for network in "dc"))
    table = graph.link("d", "c", build_links(*((f"d:{i}", f"c:{i}") for i in range(9))))
    assert list(table.status) == ["seed"] * 9


def test_seed_choice_degree_selects_highest_normalised_degrees(graph, world):
    options = {"method": "ego", "threshold": 50, "location": False}
    table = graph.link(A, B, world.identities, seed_count=3, seed_choice="degree", **options)
    follow_graphs = [
        nx.Graph(world.tables["follows"].filter(network=network)["source", "target"].rows())
        for network in (A, B)
    ]

    def sum_normalised_degrees(pair):
        return sum(
            len(follows.adj.get(id, ())) / follows.size()
            for follows, id in zip(follow_graphs, pair, strict=True)
        )

    expected = sorted(get_id_pairs(world.identities), key=sum_normalised_degrees)[-3:]
    assert select_id_pairs(table, "seed") == set(expected)


def test_run_parameters_keep_their_stored_keys(graph):
    graph.link("x", "y", method="ego", seed=12345, near_km=2)
    runs = graph.query("MATCH (run:Run {seed: 12345}) RETURN run.parameters AS parameters")
    assert json.loads(runs.parameters[0]) == {
        "networks": ["x", "y"],
        "method": "ego",
        "candidates": 0,
        "threshold": None,
        "location": True,
        "rule": {
            "minutes": 10,
            "near_km": 2,
            "far_km": 50,
            "peak_times": False,
            "clock_offset": None,
        },
        "trajectories": False,
        "seed_count": None,
        "seed_choice": "random",
        "seed": 12345,
    }


@pytest.mark.parametrize(
    ("seeds", "options", "message"),
    [
        ([("x:1", "y:99")], {}, "the account '99', which y does not have"),
        ([("x:1", "y:1"), ("y:2", "x:1")], {}, "'1' of x more than once"),
        ([("v:1", "w:1")], {}, "pair no account of x"),
        ([("x:1", "y:1")], {"method": "unknown"}, "must be one of learned, ego"),
        ([("x:1", "y:1")], {"threshold": 3}, "`threshold` must be a probability"),
        ([("x:1", "y:1")], {"threshold": 0.9, "method": "ego"}, "similarity of at least 1"),
        ([("x:1", "y:1")], {"candidates": "2"}, "`candidates` must be an integer"),
        ([("x:1", "y:1")], {"seed_choice": "degree"}, "requires `seed_count`"),
    ],
)
def test_invalid_input_raises_and_stores_no_links(graph, seeds, options, message):
    with pytest.raises(InputError, match=message):
        graph.link("x", "y", build_links(*seeds), **options)
    assert not read_link_statuses(graph)


def test_networks_must_exist_and_differ(graph):
    with pytest.raises(InputError, match="no accounts in a network 'typo'"):
        graph.link("x", "typo")
    with pytest.raises(InputError, match="two different networks"):
        graph.link("x", "X")


def test_command_errors_name_flags(graph, cli):
    outcome = cli("link", "x", "y", "--trajectories", "--no-location", check=False)
    assert "--trajectories cannot be combined with --method ego or --no-location" in outcome.stderr
