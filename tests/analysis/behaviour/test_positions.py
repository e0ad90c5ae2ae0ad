from datetime import timedelta

import polars as pl

from tests.builders import NOON, build_post, build_posts


def test_positions_are_sorted_by_argument_and_then_by_time(graph):
    posts = build_posts(
        build_post("undated", "ann", None, lat=1.0, lon=1.0),
        build_post("last", "ann", 90, lat=2.0, lon=2.0),
        build_post("first", "ann", 0, lat=3.0, lon=3.0),
        build_post("no-position", "ann", 5),
        build_post("other-account", "bob", 500, lat=4.0, lon=4.0),
    )
    checkin = {"user": "ann", "time": NOON + timedelta(seconds=30), "lat": 5.0, "lon": 5.0}
    user = {"id": "ann", "handle": "AnnLee"}
    graph.load(
        {
            "posts": posts,
            "checkins": pl.DataFrame([checkin | {"network": "x"}]),
            "users": pl.DataFrame([user | {"network": "x"}]),
        }
    )
    positions = graph.positions("bob", "x:ann")
    assert list(positions) == ["account", "source", "time", "lat", "lon"]
    assert positions[["account", "source", "lat"]].to_numpy().tolist() == [
        ["bob on x", "geotag", 4],
        ["AnnLee on x", "geotag", 3],
        ["AnnLee on x", "check-in", 5],
        ["AnnLee on x", "geotag", 2],
        ["AnnLee on x", "geotag", 1],
    ]
    assert graph.positions().empty
