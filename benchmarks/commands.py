"""Measure every command's time and peak memory on two synthetic worlds, with sizes in ratio 1:10.

    python -m benchmarks.commands [--posts 200000] [--shape mixed] [--api] [--only NAME...]

Each command runs as a subprocess, or with --api as a method call in one process. Some depend on
earlier ones, such as `annotate anomaly` on `train anomaly`. The load always runs.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import graphsec
from benchmarks import timing
from graphsec import synthetic
from graphsec.schema.tasks import TASKS
from graphsec.synthetic import NETWORKS, World

LABEL_COUNT = 2_000
POSTS_PER_PERSON = {"mixed": 20, "prolific": 200, "crowd": 4}


@dataclass
class Job:
    name: str
    arguments: tuple[object, ...] = ()
    options: dict[str, object] = field(default_factory=dict)

    @property
    def command_name(self) -> str:
        return self.name.split()[0].rstrip(",")

    def measure_command(self, directory: Path) -> timing.Measurement:
        flags = (part for name, value in self.options.items() for part in (f"--{name}", value))
        return timing.measure_command(directory, self.command_name, *self.arguments, *flags)

    def measure_method(self, graph: graphsec.Graph) -> timing.Measurement:
        method = getattr(graph, self.command_name.replace("-", "_"))
        return timing.measure_call(lambda: method(*self.arguments, **self.options))


def create_jobs(world: World, directory: Path) -> Iterator[Job]:
    assert world.story is not None
    story, data_directory = world.story, directory / "data"
    data_directory.mkdir()
    for name, rows in world.tables.items():
        rows.write_parquet(data_directory / f"{name}.parquet")
    yield from (Job(name, (data_directory,)) for name in ("load", "load again"))
    yield Job("query", ("MATCH (p:Post) RETURN count(p)",))
    yield from map(Job, ("status", "cascades", "spreaders"))
    yield from (Job(name, (story.origin,)) for name in ("growth", "tree"))
    yield Job("link, ego", NETWORKS, {"method": "ego"})
    yield Job("link", NETWORKS)
    yield Job("explain", story.carrier)
    yield from map(Job, ("verify", "review", "people"))
    for task in TASKS:
        world.split(task)[0].head(LABEL_COUNT).write_csv(label_file := directory / f"{task}.csv")
        yield Job(f"train {task}", (task, label_file))
        yield Job(f"annotate {task}", (task,))
    yield Job("evaluate", ("anomaly", directory / "anomaly.csv"))
    yield Job("why", ("witness", story.origin))
    yield Job("verdict", ("witness", story.origin), {"label": "witness"})
    yield from map(Job, ("queue", "topics", "trends"))
    yield from (Job(name, (story.words,)) for name in ("search, first", "search"))
    yield Job("trace", (), {"words": story.words})
    yield from map(Job, ("coordination", "behaviour", "infer-parents"))
    yield Job("export", (directory / "export.zip",))
    yield Job("forget", (world.hijacked,))
    yield Job("backup", (directory / "backup.zip",))


def measure_jobs(
    post_count: int, arguments: argparse.Namespace
) -> Iterator[tuple[str, timing.Measurement]]:
    with timing.create_workspace() as (graph, directory):
        person_count = post_count // POSTS_PER_PERSON[arguments.shape]
        world = synthetic.world(person_count, seed=11, posts=post_count)
        jobs = list(create_jobs(world, directory))
        del world  # so that it does not count towards the peak memory
        for job in jobs:
            if arguments.only and job.name not in ("load", *arguments.only):
                continue
            cost = job.measure_method(graph) if arguments.api else job.measure_command(directory)
            yield job.name, cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=200_000)
    parser.add_argument("--shape", choices=POSTS_PER_PERSON, default="mixed")
    parser.add_argument("--api", action="store_true")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    arguments = parser.parse_args()
    small_costs = dict(measure_jobs(arguments.posts // 10, arguments))
    print(f"{'':18} {arguments.posts // 10:13,} posts {arguments.posts:13,} posts  growth")
    for name, cost in measure_jobs(arguments.posts, arguments):
        growth = cost.seconds / small_costs[name].seconds
        print(f"{name:18} {small_costs[name]} {cost}  {growth:5.1f}x", flush=True)


if __name__ == "__main__":
    main()
