"""Convert the frames that `Graph` returns to rows of plain Python values."""

from typing import Any

import numpy as np
import pandas as pd

type Row = dict[str, Any]


def to_rows(frame: pd.DataFrame) -> list[Row]:
    """Return one dict for each row, with None for missing values and lists for arrays."""
    return [
        {
            name: value.tolist() if isinstance(value, np.ndarray) else value
            for name, value in row.items()
        }
        for row in frame.astype(object).where(frame.notna(), None).to_dict("records")
    ]


def get_uid(row: Row, id_column: str = "id", network_column: str = "network") -> str:
    return f"{row[network_column]}:{row[id_column]}"


def fill_handles(frame: pd.DataFrame, *suffixes: str) -> pd.DataFrame:
    """Replace missing values of `handle<suffix>` with `id<suffix>`, for each suffix."""
    return frame.assign(
        **{
            f"handle{suffix}": frame[f"handle{suffix}"].fillna(frame[f"id{suffix}"])
            for suffix in suffixes or ("",)
        }
    )
