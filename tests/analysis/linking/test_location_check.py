"""The location check, the clock offset and the peak times."""

import numpy as np
import polars as pl
import pytest
from haversine import haversine

from graphsec import InputError
from graphsec.analysis.linking.clock_offset import estimate_clock_offset
from graphsec.analysis.linking.location_check import find_peak_times
from graphsec.analysis.linking.network import DAY_MS, HOUR_MS, MINUTE_MS
from tests.analysis.linking.network_fixtures import build_checkins, build_links, read_link_statuses
from tests.builders import build_post, build_posts

POSITION_PAIRS = np.random.default_rng(0).uniform([-89, -180], [89, 180], (20, 2, 2)).round(4)

# By account id: (minute, latitude, longitude) in network a, and in network b.
CHECKIN_PAIRS = {
    "near": [(0, 10, 10), (9, 10.001, 10)],
    "far": [(0, 10, 10), (-10, 20, 10)],
    "accepted": [(0, 10, 10), (1, 20, 10)],
    "outside_tolerance": [(0, 10, 10), (11, 20, 10)],
    "medium_distance": [(0, 10, 10), (1, 10.1, 10)],
    "antimeridian": [(0, 0, 179.999), (1, 0, -179.999)],
}


@pytest.fixture(scope="module")
def graph(module_graph):
    rows = [
        (f"{network}:{id}", *checkin)
        for id, pair in CHECKIN_PAIRS.items()
        for network, checkin in zip("ab", pair, strict=True)
    ]
    rows += [("a:geotag", 0, 10, 10)]
    for hour, (position_a, position_b) in enumerate(POSITION_PAIRS):
        rows += [("a:random", 60 * hour, *position_a), ("b:random", 60 * hour, *position_b)]
    # The clock of d is 3 hours ahead of c. All accounts except 0 check in at five fixed hours.
    for id in range(8):
        for day, hour in enumerate([0, 2, 4, 6, 8, 0, 2, 4, 6, 8] if id else [10]):
            minute = (day * 24 + hour) * 60
            rows += [(f"c:{id}", minute, id, day), (f"d:{id}", minute + 180, id, day)]
    links = [(f"a:{id}", f"b:{id}", "proposed") for id in [*CHECKIN_PAIRS, "geotag"]]
    links += [("a:accepted", "b:accepted", "accepted")]
    links += [(f"c:{id}", f"d:{id}", "seed") for id in range(8)]
    posts = build_posts(build_post("1", "geotag", 60, network="b", lat=10.0, lon=10.0))
    module_graph.load(
        {"checkins": build_checkins(*rows), "links": build_links(*links), "posts": posts}
    )
    return module_graph


def test_contradicted_proposal_is_withdrawn_and_accepted_link_is_flagged(graph):
    table = graph.verify("a", "b")
    assert {row.id_a: (row.location_check, row.status) for row in table.itertuples()} == {
        "near": ("confirmed", "proposed"),
        "antimeridian": ("confirmed", "proposed"),
        "geotag": ("confirmed", "proposed"),
        "far": ("contradicted", "withdrawn"),
        "accepted": ("contradicted", "accepted"),
        "outside_tolerance": ("unknown", "proposed"),
        "medium_distance": ("unknown", "proposed"),
    }
    assert ("a:far", "b:far") not in read_link_statuses(graph)
    contradicted = graph.query(
        "MATCH (a)-[:SAME_AS {location_check: 'contradicted'}]->() RETURN a.id"
    )
    assert contradicted["a.id"].tolist() == ["accepted"]


def test_distances_match_the_haversine_package(graph):
    distances = graph.explain("a:random", "b:random").colocations.km.tolist()
    assert distances == pytest.approx([haversine(*pair) for pair in POSITION_PAIRS], rel=1e-5)


def test_clock_offset_is_estimated_from_seeds(graph, cli):
    assert "clock of d is assumed to be 3 hours ahead" in cli("verify", "c", "d").stderr
    assert set(graph.verify("d", "c").location_check) == {"confirmed"}
    assert set(graph.verify("c", "d", clock_offset=0).location_check) == {"unknown"}


def test_peak_times_option_ignores_off_peak_positions(graph):
    counts = graph.verify("c", "d", peak_times=True).set_index("id_a").meetings
    assert (counts["0"], counts["1"]) == (0, 10)


@pytest.mark.parametrize(
    ("name", "value"), [("minutes", 0), ("near_km", 99), ("clock_offset", float("nan"))]
)
def test_out_of_range_option_raises(graph, name, value):
    with pytest.raises(InputError, match=f"`{name}` must be"):
        graph.verify(**{name: value})


def test_stationary_accounts_yield_zero_clock_offset():
    def build_positions(random_seed):
        rng = np.random.default_rng(random_seed)
        accounts = rng.integers(30, size=3000)
        times = rng.integers(10 * DAY_MS, size=3000)
        return pl.DataFrame({"account": accounts, "time": times, "lat": accounts * 1.0, "lon": 0.0})

    assert estimate_clock_offset(build_positions(1), build_positions(2), 10 * MINUTE_MS, 1) == 0


def test_peak_times_are_the_most_frequent_times_of_day():
    expected = [hour * HOUR_MS for hour in (0, 5, 9, 13, 20)]
    times = [day * DAY_MS + time for day in range(3) for time in expected] + [2 * HOUR_MS]
    assert find_peak_times(pl.Series(times), 10 * MINUTE_MS) == expected
