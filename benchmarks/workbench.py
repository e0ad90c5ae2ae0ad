"""Time each page of the workbench, from a click until its last chart is rendered.

python -m benchmarks.workbench [WORKSPACE]

With no workspace, it loads a synthetic world of about a million posts. It only reads, so it opens
Search and Trace with no query. CPU time is the sum over the workbench, Neo4j and Chromium.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

import graphsec
from benchmarks.timing import create_workspace
from graphsec.synthetic import world

PERSON_COUNT = 120_000
WARM_UP_SECONDS = 8  # the workbench warms its caches at start-up
IS_RENDERED = "() => !document.querySelector('.loading, .chart:not(:has(canvas))')"
TREE_PAGE_TITLE = "One tree"


@contextmanager
def run_workbench(directory: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "graphsec", "ui", "--no-open", "-w", str(directory)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def open_page(page: Page, title: str) -> None:
    if title == TREE_PAGE_TITLE:
        page.locator("tbody tr").first.click()
    else:
        page.locator("nav").get_by_text(title, exact=True).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    page.wait_for_function(IS_RENDERED)


def measure_pages(graph: graphsec.Graph, directory: Path) -> None:
    with run_workbench(directory) as login_url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(300_000)
        page.goto(login_url.replace("/?", "/search?"))
        page.wait_for_function("() => window.did_handshake")
        page.wait_for_timeout(1000 * WARM_UP_SECONDS)
        titles = page.locator("nav a > div").all_inner_texts()
        titles.insert(titles.index("Spread") + 1, TREE_PAGE_TITLE)
        neo4j = graph._store.server.find_process()
        processes = [neo4j, *psutil.Process().children(recursive=True)]

        def read_clocks() -> tuple[float, float]:
            running = {process for process in processes if process.is_running()}
            return time.perf_counter(), sum(sum(process.cpu_times()[:2]) for process in running)

        for visit in ("first", "again"):
            for title in titles:
                start_times = read_clocks()
                open_page(page, title)
                intervals = zip(start_times, read_clocks(), strict=True)
                wall_time, cpu_time = (end - start for start, end in intervals)
                print(f"{title:22} {visit:6} {wall_time:6.2f} s {cpu_time:6.2f} CPU s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", nargs="?", type=Path)
    if directory := parser.parse_args().workspace:
        with graphsec.open(directory) as graph:
            measure_pages(graph, directory)
        return
    with create_workspace() as (graph, temporary_directory):
        graph.load(world(people=PERSON_COUNT, checkins=0, visits=0).tables)
        measure_pages(graph, temporary_directory / "workspace")


if __name__ == "__main__":
    main()
