"""Parse a JSON Lines dump with graphsec, and with a `json.loads` loop that builds the same tables.

    python -m benchmarks.parse [--format x-v1|reddit] [--megabytes 1000]

Each parser runs in a new process and works in batches, so neither keeps the dump in memory.
"""

import argparse
import html
import json
import multiprocessing
import re
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import polars as pl

from benchmarks.dumps import RECORD_FACTORIES, write_dump
from graphsec.ingest.sources import read_source
from graphsec.schema.tables import TABLES

type Frames = Iterator[tuple[str, pl.DataFrame]]
URL_PATTERN = re.compile(r"https?://\S+")


def parse_with_graphsec(path: Path, _format: str) -> Frames:
    return ((batch.table, batch.rows) for batch in read_source(path))


def parse_with_loop(path: Path, format: str) -> Frames:
    add_record = {"x-v1": add_tweet, "reddit": add_comment}[format]
    with path.open(encoding="utf-8") as lines:
        while True:
            tables: dict[str, list[dict]] = {"users": [], "posts": []}
            for line in islice(lines, 20_000):
                add_record(json.loads(line), tables)
            if not tables["posts"]:
                return
            for table, rows in tables.items():
                schema = {name: TABLES[table].columns.get(name, pl.String) for name in rows[0]}
                yield (
                    table,
                    pl.DataFrame({name: [row[name] for row in rows] for name in schema}, schema),
                )


def add_tweet(tweet: dict, tables: dict[str, list[dict]]) -> None:
    user, original = tweet["user"], tweet.get("retweeted_status")
    tables["users"].append(
        {
            "network": "twitter",
            "id": user["id_str"],
            "handle": user["screen_name"],
            "name": html.unescape(user["name"]),
            "bio": html.unescape(user["description"]),
            "location": html.unescape(user["location"]),
            "url": f"https://x.com/{user['screen_name']}",
            "created_at": parse_x_timestamp(user["created_at"]),
            "followers": user["followers_count"],
            "following": user["friends_count"],
            "posts": user["statuses_count"],
            "verified": user["verified"],
        }
    )
    if original:
        add_tweet(original, tables)
    body = original or tweet
    parent = original["id_str"] if original else tweet["in_reply_to_status_id_str"]
    tables["posts"].append(
        {
            "network": "twitter",
            "id": tweet["id_str"],
            "author": user["id_str"],
            "created_at": parse_x_timestamp(tweet["created_at"]),
            "text": html.unescape(body["full_text"]),
            "parent": parent,
            "kind": "repost" if original else "reply" if parent else "original",
            "basis": parent and "recorded",
            "url": f"https://x.com/i/status/{tweet['id_str']}",
            "links": [normalise_url(url["expanded_url"]) for url in body["entities"]["urls"]]
            or None,
            "hashtags": [tag["text"].lower() for tag in body["entities"]["hashtags"]] or None,
            "reposts": None if original else tweet["retweet_count"],
        }
    )


def add_comment(comment: dict, tables: dict[str, list[dict]]) -> None:
    author, text = comment["author"], html.unescape(comment["body"])
    account_created_at = datetime.fromtimestamp(comment["author_created_utc"], UTC)
    tables["users"].append(
        {"network": "reddit", "id": author, "handle": author, "created_at": account_created_at}
    )
    tables["posts"].append(
        {
            "network": "reddit",
            "id": f"t1_{comment['id']}",
            "author": author,
            "created_at": datetime.fromtimestamp(comment["created_utc"], UTC),
            "text": text,
            "parent": comment["parent_id"],
            "kind": "reply",
            "basis": "recorded",
            "url": f"https://www.reddit.com/comments/{comment['link_id'][3:]}/_/{comment['id']}",
            "links": [normalise_url(link) for link in URL_PATTERN.findall(text)] or None,
            "observed_at": datetime.fromtimestamp(comment["retrieved_on"], UTC),
            "community": comment["subreddit"],
        }
    )


def parse_x_timestamp(text: str) -> datetime:
    return datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y")


def normalise_url(link: str) -> str:
    parts = urlsplit(link)
    return f"https://{parts.netloc.lower().removeprefix('www.')}{parts.path.rstrip('/')}"


def check_equal_tables(path: Path, format: str) -> None:
    actual_frames = dict(parse_with_graphsec(path, format))
    for table, expected in parse_with_loop(path, format):
        if not actual_frames[table].select(expected.columns).equals(expected):
            raise SystemExit(f"The two parsers return different {table} tables.")


def measure_parser(
    parse_dump: Callable[[Path, str], Frames], path: Path, format: str
) -> tuple[float, float]:
    """Print the measurements, and return the wall-clock and CPU time in seconds."""
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    row_count = sum(frame.height for _, frame in parse_dump(path, format))
    wall_time, cpu_time = time.perf_counter() - wall_start, time.process_time() - cpu_start
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # kB on Linux
    print(
        f"{parse_dump.__name__:19} {row_count:,} rows, {wall_time:.1f} s, "
        f"{cpu_time:.1f} CPU s, peak {peak_mb:.0f} MB"
    )
    return wall_time, cpu_time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", choices=RECORD_FACTORIES, default="x-v1")
    parser.add_argument("--megabytes", type=int, default=1000)
    options = parser.parse_args()
    with TemporaryDirectory() as directory:
        path = Path(directory, "dump.jsonl")
        write_dump(path, options.format, megabytes=1)
        check_equal_tables(path, options.format)
        write_dump(path, options.format, options.megabytes)
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as executor:
            (loop_wall, loop_cpu), (graphsec_wall, graphsec_cpu) = (
                executor.submit(measure_parser, parse_dump, path, options.format).result()
                for parse_dump in (parse_with_loop, parse_with_graphsec)
            )
    print(
        f"Speedup: {loop_wall / graphsec_wall:.1f}x in wall-clock time, "
        f"{loop_cpu / graphsec_cpu:.1f}x in CPU time"
    )


if __name__ == "__main__":
    main()
