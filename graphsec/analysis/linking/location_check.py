"""Location verification (doi:10.23967/j.rimni.2019.12.001): compare simultaneous positions.

Two positions within `near_km` are a co-occurrence, and are counted in `meetings`. Two beyond
`far_km` are counted in `conflicts`. The comparison runs in Cypher.
"""

import numpy as np
import polars as pl
from scipy.ndimage import uniform_filter1d

from graphsec.analysis.identity_clusters import PAIR_SCHEMA
from graphsec.analysis.linking.clock_offset import estimate_clock_offset
from graphsec.analysis.linking.network import DAY_MS, HOUR_MS, MINUTE_MS
from graphsec.analysis.linking.network_reader import read_positions
from graphsec.errors import InputError
from graphsec.options.linking import LocationOptions
from graphsec.store import Store

CHECK_SCHEMA = PAIR_SCHEMA | {
    "location_check": pl.String,
    "meetings": pl.Int64,
    "conflicts": pl.Int64,
}
BATCH_SIZE = 5_000  # pairs per query
MAX_GROUP_PAIRS = 2_500  # pairs of positions in one time bucket and latitude band
MAX_CLOCK_SEEDS = 2_000
PEAK_COUNT = 5


class LocationChecker:
    """The location check for two networks, with a clock offset and peaks fitted on `seeds`.

    In every frame of pairs, `a` and `b` are node ids.
    """

    def __init__(self, store: Store, options: LocationOptions, seeds: pl.DataFrame) -> None:
        self._store, self._options = store, options
        self._tolerance_ms = round(options.minutes * MINUTE_MS)
        positions_a, positions_b = (
            read_positions(store, seeds[side].head(MAX_CLOCK_SEEDS)) for side in "ab"
        )
        if options.clock_offset is None:
            self.offset_ms = estimate_clock_offset(
                positions_a, positions_b, self._tolerance_ms, options.near_km
            )
        else:
            self.offset_ms = round(options.clock_offset * HOUR_MS)
        self._peak_times_ms: list[int] = []
        if options.peak_times:
            times = pl.concat([positions_a["time"], positions_b["time"] - self.offset_ms])
            if times.is_empty():
                raise InputError(
                    "`peak_times=True` requires seeds with positions, and there are none."
                )
            self._peak_times_ms = find_peak_times(times, self._tolerance_ms)

    def format_notes(self, network_b: str) -> list[str]:
        """Return messages that report the clock offset and the peak times, where they apply."""
        notes = []
        if self.offset_ms:
            direction = "ahead" if self.offset_ms > 0 else "behind"
            hours = abs(self.offset_ms) / HOUR_MS
            notes.append(f"The clock of {network_b} is assumed to be {hours:g} hours {direction}.")
        if self._peak_times_ms:
            times = ", ".join(
                f"{time // HOUR_MS:02}:{time % HOUR_MS // MINUTE_MS:02}"
                for time in self._peak_times_ms
            )
            notes.append(f"Positions are compared at {times} UTC.")
        return notes

    def check_pairs(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return a `CHECK_SCHEMA` row for each of `pairs`."""
        batch_results = [
            self._store.read_columns(
                "linking/check_locations", CHECK_SCHEMA, **self._build_parameters(batch)
            )
            for batch in pairs.iter_slices(BATCH_SIZE)
        ]
        return pl.concat([pl.DataFrame(schema=CHECK_SCHEMA), *batch_results])

    def compare_positions(self, a: int, b: int, max_comparisons: int) -> tuple[str, pl.DataFrame]:
        """Return the `location_check` of one pair, and the times and distances compared."""
        parameters = self._build_parameters(pl.DataFrame({"a": [a], "b": [b]}), max_comparisons)
        (result,) = self._store.read_rows("linking/check_locations", **parameters)
        schema = {"km": pl.Float64, "time_a": pl.Int64, "time_b": pl.Int64}
        comparisons = pl.DataFrame(result["comparisons"][0], schema, orient="row").sort("time_a")
        times = pl.col("time_a", "time_b").cast(pl.Datetime("ms", "UTC"))
        return result["location_check"][0], comparisons.select(times, "km")

    def find_colocated_pairs(self, nodes_a: pl.Series, nodes_b: pl.Series) -> pl.DataFrame:
        """Return the pairs that may co-occur, except in groups above `MAX_GROUP_PAIRS`."""
        return self._store.read_columns(
            "linking/find_colocated_pairs",
            PAIR_SCHEMA,
            a=nodes_a.to_list(),
            b=nodes_b.to_list(),
            tolerance_ms=self._tolerance_ms,
            offset_ms=self.offset_ms,
            near_km=self._options.near_km,
            max_group_pairs=MAX_GROUP_PAIRS,
        )

    def _build_parameters(self, pairs: pl.DataFrame, max_comparisons: int = 0) -> dict[str, object]:
        return {
            "a": pairs["a"].to_list(),
            "b": pairs["b"].to_list(),
            "tolerance_ms": self._tolerance_ms,
            "offset_ms": self.offset_ms,
            "near_km": self._options.near_km,
            "far_km": self._options.far_km,
            "peak_times_ms": self._peak_times_ms,
            "max_comparisons": max_comparisons,
        }


def find_peak_times(times: pl.Series, tolerance_ms: int) -> list[int]:
    """Return the `PEAK_COUNT` most frequent times of day, in milliseconds after midnight UTC.

    The histogram is smoothed over ±`tolerance_ms`, and peaks are at least an hour apart.
    """
    counts = np.bincount(times.to_numpy() % DAY_MS // MINUTE_MS, minlength=DAY_MS // MINUTE_MS)
    window_size = 2 * tolerance_ms // MINUTE_MS + 1
    density = uniform_filter1d(counts.astype(float), window_size, mode="wrap")
    # Smoothing turns an isolated maximum into a plateau. This small term selects its centre.
    density += counts / (1 + counts.sum()) / len(density)
    peak_times_ms = []
    for _ in range(PEAK_COUNT):
        minute = int(np.argmax(density))
        peak_times_ms.append(minute * MINUTE_MS)
        density[np.arange(minute - 59, minute + 60) % len(density)] = -1
    return sorted(peak_times_ms)
