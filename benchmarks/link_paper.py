"""Reproduce the experiment of doi:10.23967/j.rimni.2019.12.001, and test its trajectory labeller.

    python -m benchmarks.link_paper [--data DIRECTORY]

DIRECTORY contains `graph/` (standard tables, with check-ins), `seeds.csv` and `truth.csv`. The
default is a synthetic world. The ego method runs at its default threshold from 20 to 80 true
pairs, for each seed choice, with and without positions. The output is Markdown.
"""

import argparse
from itertools import product
from pathlib import Path

import polars as pl

import graphsec
from benchmarks import timing
from benchmarks.link_orphans import read_dataset
from graphsec.analysis.linking.ego import DEFAULT_THRESHOLD, EgoLinker
from graphsec.analysis.linking.evaluation import compute_metrics
from graphsec.analysis.linking.links import select_seed_links
from graphsec.analysis.linking.location_check import LocationChecker
from graphsec.analysis.linking.network_reader import read_accounts
from graphsec.analysis.linking.pair_filters import has_account_in
from graphsec.analysis.linking.seeds import resolve_pairs, select_seeds
from graphsec.options.linking import LocationOptions, SeedChoice


def print_ego_table(graph: graphsec.Graph, truth: pl.DataFrame) -> None:
    store, networks = graph._store, (truth["network_a"][0], truth["network_b"][0])
    accounts = [read_accounts(store, network) for network in networks]
    a, b = (frame["node"] for frame in accounts)
    true_pairs = select_seed_links(resolve_pairs(truth, networks, accounts, "true pairs"))
    no_pairs = true_pairs.clear()
    checkers = [None, LocationChecker(store, LocationOptions(clock_offset=0), no_pairs)]
    linkers = [EgoLinker(store, (a, b), no_pairs, checker) for checker in checkers]
    print("| Seeds | Choice | Precision | Recall | F1 | With location: precision | Recall | F1 |")
    print("|---" * 8 + "|")
    for count, choice in product((20, 40, 60, 80), SeedChoice):
        seeds = select_seeds(store, true_pairs, [a, b], choice, count, random_seed=0)
        cells = [str(count), choice]
        for linker in linkers:
            links = linker.expand_seeds(seeds, DEFAULT_THRESHOLD).links
            proposals = links.with_columns(status=pl.lit("proposed"), score="similarity")
            metrics = compute_metrics(proposals, true_pairs.filter(~has_account_in(seeds)))
            cells += [f"{metrics[key] or 0:.3f}" for key in ("precision", "recall", "f1")]
        print(f"| {' | '.join(cells)} |", flush=True)


def print_trajectory_table(graph: graphsec.Graph, seeds: pl.DataFrame, truth: pl.DataFrame) -> None:
    networks = seeds["network_a"][0], seeds["network_b"][0]
    print("\n| Learned method | Hits@1 | Precision | Recall |\n|---|---|---|---|")
    for name, options in {
        "without positions": {"location": False},
        "default": {},
        "with --trajectories": {"trajectories": True},
    }.items():
        graph.link(*networks, seeds, **options)
        metrics = graph.evaluate_link(*networks, truth).iloc[0]
        cells = [f"{metrics[key] or 0:.3f}" for key in ("hits@1", "precision", "recall")]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    tables, seeds, truth = read_dataset(parser.parse_args().data, person_count=1000)
    with timing.create_workspace() as (graph, _):
        graph.load(tables)
        print_ego_table(graph, truth)
        print_trajectory_table(graph, seeds, truth)


if __name__ == "__main__":
    main()
