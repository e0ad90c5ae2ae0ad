"""The data of one network as frames, in which an account is identified by its row index."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

FloatArray = NDArray[np.floating]
IntArray = NDArray[np.integer]
BoolArray = NDArray[np.bool_]

INDEX_DTYPE = pl.Int32()
PROFILE_SCHEMA = dict.fromkeys(("handle", "name", "bio", "location", "url", "website"), pl.String())
EDGE_SCHEMA = {"source": INDEX_DTYPE, "target": INDEX_DTYPE}
POST_TIME_SCHEMA = {"account": INDEX_DTYPE, "time": pl.Int64()}
POSITION_SCHEMA = POST_TIME_SCHEMA | {"lat": pl.Float64(), "lon": pl.Float64()}
ITEM_SCHEMA = {"account": INDEX_DTYPE, "kind": pl.String(), "item": pl.String()}

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS


@dataclass(frozen=True)
class Network:
    """A network's accounts, without their ids, so that an id cannot leak into a feature.

    Attributes:
        profiles: One row for each account.
        edges: Follows, forwards and quotes between accounts.
        positions: Check-ins and geotags. `time` is in epoch milliseconds.
        post_times: The creation time of each post, in epoch milliseconds.
        items: The URLs and hashtags in the accounts' posts.
    """

    profiles: pl.DataFrame
    edges: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=EDGE_SCHEMA))
    positions: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=POSITION_SCHEMA))
    post_times: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=POST_TIME_SCHEMA))
    items: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=ITEM_SCHEMA))

    @property
    def account_count(self) -> int:
        return self.profiles.height
