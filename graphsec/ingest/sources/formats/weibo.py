"""Helpers for the Weibo formats: decimal and base-62 ids, and `//@name:` repost chains."""

import re
import string
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

from graphsec.ingest.sources.formats.common import Record, format_integer
from graphsec.ingest.sources.source_file import RawRows

NETWORK = "weibo"
TIMEZONE = "Asia/Shanghai"
NULL_VALUE = "无"  # weiboSpider writes it in empty fields

_BASE62_DIGITS = string.digits + string.ascii_lowercase + string.ascii_uppercase
_HOP_SEPARATOR = re.compile(r"//\s?@([\w\-·]{1,30})\s?[:：]")
# The default repost texts, emoticon codes such as [吃惊], and punctuation.
_COMMENT_NOISE = re.compile(r"转发微博|轉發微博|Repost|\[[^\[\]]{1,10}\]|\W")
_COMMENT_PREFIX_LENGTH = 8


def encode_base62(decimal_id: str) -> str:
    """Return the permalink form of an id: each 7 digits, from the right, become 4 characters."""
    if not (decimal_id.isascii() and decimal_id.isdigit()):
        if "e+" in decimal_id.lower():
            raise ValueError(f"a spreadsheet has rounded the id to {decimal_id}")
        raise ValueError(f"{decimal_id[:40]} is not a Weibo id")
    base62_id = ""
    for end in range(len(decimal_id), 0, -7):
        group = int(decimal_id[max(end - 7, 0) : end])
        digits = (_BASE62_DIGITS[group // 62**exponent % 62] for exponent in (3, 2, 1, 0))
        base62_id = "".join(digits) + base62_id
    return base62_id.lstrip("0")


def decode_base62(base62_id: str) -> str:
    """Return the decimal form of an id. This is the inverse of `encode_base62`."""
    if not (base62_id.isascii() and base62_id.isalnum()):
        raise ValueError(f"{base62_id[:40]} is not a Weibo id")
    decimal_id = ""
    for end in range(len(base62_id), 0, -4):
        digits = enumerate(reversed(base62_id[max(end - 4, 0) : end]))
        group = sum(_BASE62_DIGITS.index(digit) * 62**exponent for exponent, digit in digits)
        decimal_id = f"{group:07}{decimal_id}"
    return decimal_id.lstrip("0")


def parse_post_id(base62_id: Any = None, decimal_id: Any = None) -> str | None:
    """Return the id in base 62, preferring `base62_id`, which spreadsheets do not round."""
    base62_id, decimal_id = (
        format_integer(value or "").strip("\ufeff'") for value in (base62_id, decimal_id)
    )
    return base62_id or (encode_base62(decimal_id) if decimal_id else None)


def make_profile_url(account_id: Any) -> str:
    return f"https://weibo.com/u/{format_integer(account_id)}"


def make_post_row(post_id: str | None, author_id: Any, text: str | None, **columns: Any) -> Record:
    if not post_id:
        raise ValueError("the record has no id")
    return {
        "id": post_id,
        "aliases": [decode_base62(post_id)],
        "author": author_id,
        "text": text,
        "url": f"https://m.weibo.cn/status/{post_id}",
        **columns,
    }


def expand_repost_chain(post: Record, root_id: str, handle: str | None) -> Iterator[RawRows]:
    """Yield the repost `post`, by `handle`, and a placeholder for each hop to `root_id`.

    For the text `a//@B:b//@C:c`, the path is `post` -> B's repost -> C's repost -> the root.
    `post` gets its hop id as an alias, so that it replaces its placeholder in other chains.
    """
    comment, *chain = _HOP_SEPARATOR.split(post["text"] or "")
    alias = _make_hop_id(root_id, handle, comment) if handle else None
    chain_ids = (_make_hop_id(root_id, *hop) for hop in zip(chain[::2], chain[1::2], strict=True))
    hop_ids = [hop_id for hop_id in dict.fromkeys(chain_ids) if hop_id != alias]
    parent_ids = [*hop_ids, root_id]
    if alias:
        post["aliases"].append(alias)
    basis = "text" if hop_ids else "recorded"
    yield "posts", post | {"kind": "repost", "parent": parent_ids[0], "basis": basis}
    for hop_id, parent_id in zip(hop_ids, parent_ids[1:], strict=True):
        yield "posts", {"id": hop_id, "missing": True, "parent": parent_id, "basis": "text"}


def _make_hop_id(root_id: str, handle: str, comment: str) -> str:
    """Hash `handle` and only a prefix of `comment`, because Weibo truncates long chains."""
    prefix = _COMMENT_NOISE.sub("", comment)[:_COMMENT_PREFIX_LENGTH]
    return f"{root_id}-{blake2b(f'{handle}:{prefix}'.encode(), digest_size=8).hexdigest()}"
