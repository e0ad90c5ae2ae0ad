"""Inject three scenarios: a cross-network story, a coordinated group and a hijacked account."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.random import Generator

from graphsec.synthetic import sampling
from graphsec.synthetic.sampling import DAY, DAY_COUNT, HOUR
from graphsec.synthetic.texts import THEME_INDEX, MixtureComponent, generate_texts

STORY_WORDS = "Mockford reservoir dam cracked"
STORY_TEXT = f"The {STORY_WORDS} overnight and engineers are quietly leaving the valley"
STORY_LINK = "https://valley-bulletin.example/dam"
STORY_PARTICIPANT_COUNT = 20
GROUP_DOMAIN = "miracle-tonic.example"
GROUP_SIZE = 8


@dataclass(frozen=True)
class Story:
    """The ground truth of a story that starts on the first network and crosses to the second.

    Attributes:
        words: A search query that matches the story.
        link: The URL that the story shares.
        origin: The uid of its first post.
        posts: The uids of all its posts.
        carrier: The uids of both accounts of the person who introduced it to the second network.
    """

    words: str
    link: str
    origin: str
    posts: frozenset[str]
    carrier: tuple[str, str]


@dataclass
class PostBuilder:
    """Accumulates the scenarios' posts, whose row indices begin at `start_index`."""

    start_index: int
    rows: list[dict[str, Any]] = field(default_factory=list)

    def add_post(self, account: int, seconds: float, parent: int = -1, **content: str) -> int:
        """Append a post with the columns in `content`, and return its row index."""
        kind = "original" if parent < 0 else "reply" if "text" in content else "repost"
        row = {"account": int(account), "seconds": int(seconds), "parent": int(parent)}
        self.rows.append({**row, "kind": kind, **content})
        return self.start_index + len(self.rows) - 1


def add_story(builder: PostBuilder, participants: np.ndarray) -> range:
    """Add the story's posts, and return their row indices, of which the first is the origin.

    Each row of `participants` has one person's two accounts, and row 0 is the carrier. The posts
    are connected by every relation that a trace follows: tree, duplicate, near-duplicate, link and
    image.
    """
    accounts_a, accounts_b = participants.T
    add_post = builder.add_post
    start, image = 10 * DAY + 9 * HOUR, "https://media.example/dam"
    origin = add_post(accounts_a[1], start, text=STORY_TEXT, links=STORY_LINK, rumour="rumour")
    first_repost = add_post(accounts_a[2], start + 600, origin)
    for index, account in enumerate(accounts_a[3:9]):
        add_post(account, start + 900 + 420 * index, first_repost if index % 3 else origin)
    add_post(accounts_a[0], start + HOUR, first_repost)
    witness_text = "I can see the dam from my window and hear nothing unusual here"
    add_post(accounts_a[9], start + 1.5 * HOUR, origin, text=witness_text, witness="witness")
    add_post(accounts_a[10], start + 2 * HOUR, text=STORY_TEXT)

    cross_post = add_post(accounts_b[0], start + 3 * HOUR, text=f"Wow: {STORY_TEXT}!", media=image)
    for index, account in enumerate(accounts_b[11:17]):
        add_post(account, start + 3.2 * HOUR + 500 * index, cross_post)
    translation = add_post(
        accounts_b[17], start + 5 * HOUR, text="水库大坝出现裂缝", links=STORY_LINK
    )
    add_post(accounts_b[18], start + 6 * HOUR, translation)
    last_post = add_post(accounts_b[19], start + 7 * HOUR, text="Look at this picture", media=image)
    return range(origin, last_post + 1)


def add_coordinated_group(
    rng: Generator, builder: PostBuilder, members: np.ndarray, targets: pl.DataFrame
) -> None:
    """Add a 40-second burst by `members` for each post in `targets`, and for ten spam messages."""

    def add_burst(seconds: float, parent: int = -1, **content: str) -> None:
        for member in rng.permutation(members)[1:]:  # each burst omits one random member
            builder.add_post(member, seconds + rng.integers(40), parent, **content)

    for row_index, seconds in targets.select("row_index", "seconds").iter_rows():
        add_burst(seconds + rng.uniform(HOUR, 9 * HOUR), row_index)
    messages = _generate_english_texts(rng, 10, "abnormal", weight=0.3)
    for text, hashtag in zip(messages, sampling.sample_pseudowords(rng, 10), strict=True):
        link = f"https://{GROUP_DOMAIN}/{hashtag}"
        add_burst(rng.uniform(0, DAY_COUNT * DAY), text=text, links=link, hashtags=hashtag)


def add_hijack(rng: Generator, builder: PostBuilder, account: int, peak_hour: int) -> None:
    """Add baseline posts around `peak_hour`, then three days of spam offset by 12 hours."""
    hijack_day = DAY_COUNT - 3
    for text in _generate_english_texts(rng, 40, "other", weight=0.25):
        hour = rng.normal(peak_hour, 1.5) % 24
        builder.add_post(account, rng.integers(hijack_day) * DAY + hour * HOUR, text=text)
    for index, text in enumerate(_generate_english_texts(rng, 24, "abnormal", weight=0.6)):
        day = rng.integers(hijack_day, DAY_COUNT)
        hour = rng.normal(peak_hour + 12, 1) % 24
        link = f"https://prize-draw.example/{index}"
        builder.add_post(account, day * DAY + hour * HOUR, text=text, links=link)


def _generate_english_texts(rng: Generator, count: int, theme: str, weight: float) -> pl.Series:
    mixture = [MixtureComponent(weight, THEME_INDEX[theme])]
    return generate_texts(rng, np.zeros(count, bool), mixture)
