"""A temporary workspace, and time and memory measurements of calls and commands."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil

import graphsec


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float  # the peak resident memory of the Python process, excluding Neo4j

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.megabytes:6.0f} MB"


@contextmanager
def create_workspace() -> Iterator[tuple[graphsec.Graph, Path]]:
    """Yield an empty graph, and a temporary directory whose subdirectory `workspace` stores it."""
    with TemporaryDirectory() as directory, graphsec.open(Path(directory, "workspace")) as graph:
        try:
            yield graph, Path(directory)
        finally:
            graph.stop()


def measure_seconds(function: Callable[..., object], *arguments: object) -> float:
    """Return the wall-clock duration of `function(*arguments)`."""
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def measure_call(function: Callable[[], object]) -> Measurement:
    """Run `function` in this process. The peak includes memory that earlier calls retained."""
    return _measure_process(psutil.Process(), function)


def measure_command(directory: Path, *arguments: object) -> Measurement:
    """Measure a graphsec subprocess, from start to exit, on the workspace in `directory`."""
    command_line = [sys.executable, "-m", "graphsec", "-w", directory / "workspace", *arguments]
    with TemporaryFile("w+") as stderr:
        process = subprocess.Popen(
            list(map(str, command_line)), stdout=subprocess.DEVNULL, stderr=stderr
        )
        cost = _measure_process(psutil.Process(process.pid), process.wait)
        if process.returncode:
            stderr.seek(0)
            raise RuntimeError(f"graphsec {arguments[0]} failed: {stderr.read()}")
    return cost


def _measure_process(process: psutil.Process, function: Callable[[], object]) -> Measurement:
    peak_bytes = process.memory_info().rss
    with ThreadPoolExecutor(1) as pool:
        duration = pool.submit(measure_seconds, function)
        while wait([duration], timeout=0.02).not_done:
            with suppress(psutil.NoSuchProcess):
                peak_bytes = max(peak_bytes, process.memory_info().rss)
    return Measurement(duration.result(), peak_bytes / 1e6)


def print_speedup(name: str, baseline_seconds: float, graphsec_seconds: float) -> None:
    """Print both durations and the speedup."""
    print(
        f"{name:24} baseline {baseline_seconds:7.1f} s  graphsec {graphsec_seconds:7.1f} s  "
        f"{baseline_seconds / graphsec_seconds:5.1f}x",
        flush=True,
    )
