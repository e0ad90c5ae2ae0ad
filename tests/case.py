"""A small two-network data set with every standard table, for export and named-query tests."""

from datetime import timedelta

import polars as pl

from tests.builders import NOON, build_post, build_posts

LONG_ID = "900000000000000001"
RIVER_TEXT = "The river is over the wall @Bob_Stone #flood https://news.example/a"
STREET_TEXT = "Water in my street https://news.example/a #flood"
SPAM_TEXT = "Win a prize now at https://win.spam.example/p"
INJECTION_TEXT = '=HYPERLINK("x") <script>alert(1)</script> & \x0b\r\n地震'
COLOGNE, BONN = {"lat": 50.9375, "lon": 6.9603}, {"lat": 50.7374, "lon": 7.0982}
NEW_YORK = {"lat": 40.7128, "lon": -74.006}


def build_table(columns, *rows):
    """Return a frame of `rows`. `columns` has the column names, separated by spaces."""
    return pl.DataFrame(rows, columns.split(), orient="row", infer_schema_length=None)


def build_tables():
    profile = "Ann Leeward", "Nurse in Nippes", "Nippes", "https://x.example/AnnLee", "0221 5550"
    return {
        "users": build_table(
            "network id handle name bio location url phone followers",
            ("x", "ann", "AnnLee", *profile, 120),
            ("x", "bob", "bob_stone", *[None] * 5, 3),
            ("y", "1", "annlee", *[None] * 6),
            ("y", "007", None, *[None] * 6),
        ),
        "follows": build_table(
            "network source target", ("x", "ann", "bob"), ("x", "cat", "ann"), ("y", "1", "2")
        ),
        "posts": build_posts(
            build_post("1", "ann", 0, text=RIVER_TEXT, event="flood", aliases=["first"], **COLOGNE)
            | {"url": "https://x.example/AnnLee/1", "media": ["https://x.example/AnnLee.png"]},
            build_post("2", "bob", 600, "first"),
            build_post("3", "cat", 1200, "2", basis="text"),
            build_post(
                "4", "dan", -300, "1", kind="reply", text=INJECTION_TEXT, url="javascript:alert(1)"
            ),
            build_post(
                "5", "bob", 2000, "gone", kind="reply", text="'@ann_too is it true?", quotes="1"
            ),
            build_post("6", "cat", 3000, text=SPAM_TEXT),
            build_post("7", "dan", 3005, text=SPAM_TEXT),
            build_post(LONG_ID, "1", 4000, network="y", text=STREET_TEXT, **BONN),
        ),
        "checkins": pl.DataFrame(
            [
                {"network": "x", "user": "ann", "time": NOON - timedelta(days=1), **COLOGNE},
                {"network": "x", "user": "bob", "time": NOON, **COLOGNE},
                {"network": "y", "user": "2", "time": NOON, **NEW_YORK},
            ]
        ),
        "visits": build_table(
            "network user time category url", ("x", "ann", NOON, "news", "https://leeward.example")
        ),
        "links": build_table(
            "network_a id_a network_b id_b status score method observed_at",
            ("x", "ann", "y", "1", "proposed", 0.9, "learned", None),
            ("x", "bob", "y", "2", "seed", None, None, None),
            ("x", "cat", "y", "007", "rejected", None, None, NOON),
        ),
        "labels": build_table(
            "network id task label source score model observed_at",
            ("x", "1", "witness", "other", "model", 0.4, "m1", None),
            ("x", "1", "witness", "witness", "person", None, None, NOON),
            ("y", LONG_ID, "witness", "witness", "model", 0.8, "m1", NOON),
            ("x", "1", "rumour", "rumour", "person", None, None, None),
            ("x", "6", "topic", "phishing", "model", 0.7, "m2", None),
            ("x", "cat", "suspect", "suspect", "person", None, None, None),
            ("x", "ann", "suspect", "normal", "person", None, None, None),
        ),
    }


def load_and_analyse(graph):
    """Load `build_tables()` into `graph`, verify the links, and add one coordination edge."""
    graph.load(build_tables())
    graph.verify()
    # One copied text is not significant for `coordination`, so its edge is created directly.
    graph.query(
        """MATCH (a:User {uid: 'x:cat'}), (b:User {uid: 'x:dan'})
        CREATE (a)-[:COORDINATES_WITH {
          shared: 1, by: ['text'], chance: 0.01, group: 1, posts: ['x:6', 'x:7'],
          window: 60, run: 'none'
        }]->(b)"""
    )
    return graph
