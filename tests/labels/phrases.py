"""Synthetic English and Chinese posts, in which one cue word determines the class."""

import numpy as np
import polars as pl

from graphsec.labels.models.base import Settings

ENGLISH = "river street morning coffee train garden music window city market bridge friend".split()  # noqa: SIM905
CHINESE = "今天 天气 朋友 学校 城市 音乐 咖啡 早上 公园 电影 火车 市场".split()  # noqa: SIM905
CLASS_KEYWORDS = {"abnormal": ("jackpot", "中奖"), "normal": ("weather", "散步")}
SETTINGS = Settings("anomaly", ("abnormal", "normal"), ("abnormal",))


def build_posts(count, seed=0, cues=CLASS_KEYWORDS, first_id=0):
    """Return a posts table with an additional `label` column."""
    rng = np.random.default_rng(seed)
    rows = []
    for index in range(count):
        label, is_chinese = list(cues)[index % len(cues)], int(rng.random() < 0.3)
        words = [*rng.choice([ENGLISH, CHINESE][is_chinese], 6), cues[label][is_chinese]]
        text = ("" if is_chinese else " ").join(rng.permutation(words))
        rows.append({"network": "x", "id": str(first_id + index), "text": text, "label": label})
    return pl.DataFrame(rows)


def build_items(count, seed=0, cues=CLASS_KEYWORDS):
    """Return model inputs, and each item's index into the sorted classes."""
    rows = build_posts(count, seed, cues).with_row_index("node")
    category = pl.Series(["flood", "fire", None] * count)[:count]
    targets = np.searchsorted(sorted(cues), rows["label"].to_numpy())
    return rows.with_columns(event=pl.lit(None, pl.String), event_category=category), targets


def load_posts(graph, rows):
    """Load the posts, and return their labels."""
    graph.load({"posts": rows.drop("label")})
    return rows.select("network", "id", "label")
