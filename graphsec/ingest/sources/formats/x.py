"""Helpers for the X formats."""

import re
from collections.abc import Iterable
from typing import Any

from graphsec.text.urls import X_PERMALINK_PREFIX

NETWORK = "twitter"

_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657
_SNOWFLAKE_TIMESTAMP_SHIFT = 22
_MIN_SNOWFLAKE_ID = 29_700_859_248  # ids were sequential until November 2010
_STATUS_URL = re.compile(
    r"https?://(?:\w+\.)?(?:twitter|x)\.com/(?:i/web|\w+)/status/"
    r"(?P<post_id>\d+)(?P<media>/(?:photo|video)/)?"
)


def parse_post_id(cell: str | None) -> str:
    """Return the id in a CSV cell without its quotes. Raise `ValueError` if it has no digit."""
    if not re.search(r"\d", cell or ""):
        raise ValueError("the record has no id")
    return str(cell).strip("'")


def make_post_url(post_id: Any) -> str:
    """Return a permalink without the author's handle, which can be unknown or change."""
    return f"{X_PERMALINK_PREFIX}{post_id}"


def make_profile_url(handle: str | None) -> str | None:
    return f"https://x.com/{handle}" if handle else None


def decode_snowflake_time(post_id: str | None) -> int | None:
    """Return the creation time in epoch milliseconds, or None if `post_id` is no Snowflake id."""
    if post_id and post_id.isdecimal() and int(post_id) >= _MIN_SNOWFLAKE_ID:
        return (int(post_id) >> _SNOWFLAKE_TIMESTAMP_SHIFT) + _SNOWFLAKE_EPOCH_MS
    return None


def remove_generated_links(urls: Iterable[str | None], post_id: Any, quoted_id: Any) -> list[str]:
    """Return `urls` without the links that X adds: to media, the post itself and its quote."""
    links = []
    for url in urls:
        if not url or url.startswith("pic."):
            continue
        match = "/status/" in url and _STATUS_URL.match(url)
        if not (match and (match["media"] or match["post_id"] in (str(post_id), str(quoted_id)))):
            links.append(url)
    return links
