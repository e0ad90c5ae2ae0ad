"""Seeded random tables with every kind of conflict that a load has to resolve."""

import random
from datetime import UTC, datetime

import polars as pl

from graphsec.schema.tables import POSTS

TIMESTAMPS = [datetime(2020, 1, day, tzinfo=UTC) for day in (1, 2, 3)]
SPECIAL_TEXTS = ['say "hi", twice', "two\nlines", "back\\slash\\", "地震了", "a;b|c", "'); DROP //"]


def generate_conflicting_tables(seed, size=40):
    """Return tables with repeated ids, cycles and shared aliases, and `size` rows of posts."""
    rng = random.Random(seed)

    def choose_or_null(values, probability=0.6):
        return rng.choice(values) if rng.random() < probability else None

    posts = [f"p{n}" for n in range(size * 2 // 3)]
    aliases = [f"alias{n}" for n in range(4)]
    users = [f"u{n}" for n in range(6)]

    def generate_post():
        lat = choose_or_null([51.5, -0.00001], 0.2)
        if rng.random() < 0.1:
            return {
                "id": rng.choice(aliases + posts),
                "parent": choose_or_null(posts),
                "missing": True,
            }
        return {
            "id": rng.choice(posts),
            "author": choose_or_null(users),
            "parent": choose_or_null(posts + aliases),
            "basis": choose_or_null(["recorded", "text"]),
            "quotes": choose_or_null(posts + aliases, 0.2),
            "text": choose_or_null(SPECIAL_TEXTS),
            "created_at": choose_or_null(TIMESTAMPS),
            "observed_at": choose_or_null(TIMESTAMPS),
            "aliases": choose_or_null([[alias] for alias in aliases], 0.15),
            "links": choose_or_null([["https://a.example/x"], ["https://b.example"]], 0.2),
            "hashtags": choose_or_null([["flood"], ["flood", "fire"]], 0.2),
            "media": choose_or_null([["https://a.example/1.png", "https://a.example/2.png"]], 0.2),
            "lat": lat,
            "lon": lat and 120.25,
        }

    def generate_user():
        return {
            "id": rng.choice(users),
            "bio": choose_or_null(SPECIAL_TEXTS),
            "followers": choose_or_null([9, 10, 200]),
            "verified": choose_or_null([True, False]),
            "tags": choose_or_null([["a b", "c"], ["d"]]),
            "karma": choose_or_null([0.5, 2.25]),
            "observed_at": choose_or_null(TIMESTAMPS),
        }

    def build_table(generate_row, row_count, **options):
        rows = pl.DataFrame(
            [generate_row() for _ in range(row_count)], infer_schema_length=None, **options
        )
        return rows.with_columns(network=pl.lit("net"))

    def generate_event():
        return {"user": rng.choice(users), "time": rng.choice(TIMESTAMPS)}

    return {
        "posts": build_table(generate_post, size, schema=POSTS.columns),
        "users": build_table(generate_user, 15),
        "follows": build_table(
            lambda: dict(zip(("source", "target"), rng.sample(users, 2), strict=True)), 12
        ),
        "checkins": build_table(
            lambda: generate_event() | {"lat": rng.choice([1.5, 2.0]), "lon": -3.25}, 12
        ),
        "visits": build_table(
            lambda: (
                generate_event()
                | {"category": "news", "url": choose_or_null(["https://a.example"])}
            ),
            12,
        ),
    }


def generate_revisions(tables, seed, load_count=4):
    """Yield loads that repeat the ids of `tables`, with columns omitted, null or shuffled."""
    rng = random.Random(seed)

    def revise_rows(rows):
        rows = rows.sample(fraction=0.5, seed=rng.randrange(2**32))
        optional = [name for name in rows.columns if name not in ("network", "id", "lat", "lon")]
        for name in optional:
            match rng.choice(["keep", "omit", "omit", "null", "shuffle"]):
                case "omit":
                    rows = rows.drop(name)
                case "null":
                    rows = rows.with_columns(pl.when(False).then(name).alias(name))
                case "shuffle":
                    rows = rows.with_columns(pl.col(name).shuffle(rng.randrange(2**32)))
        return rows

    for _ in range(load_count):
        # One table a load, so that a revised post's stored author is not named elsewhere in it.
        yield {"posts": revise_rows(tables["posts"])}
        yield {"users": revise_rows(tables["users"])}


def split_randomly(tables, seed, parts=3):
    """Yield the rows of `tables`, split at random into `parts` loads with no all-null column."""
    for index in range(parts):
        samples = {
            name: rows.sample(fraction=1, shuffle=True, seed=seed).gather_every(parts, index)
            for name, rows in tables.items()
        }
        yield {
            name: rows.select(column for column in rows if column.null_count() < len(rows))
            for name, rows in samples.items()
        }
