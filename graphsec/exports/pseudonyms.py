"""Pseudonymisation: replace identifiers with keyed BLAKE2b hashes, and drop all unlisted columns.

The columns that are kept form an allowlist, so custom columns are never exported.
"""

import hashlib
import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import polars as pl
import polars.selectors as cs

from graphsec import progress
from graphsec.errors import InputError
from graphsec.schema.tables import TEXT, build_uid
from graphsec.schema.tasks import PROPERTY_SUFFIXES, TASKS

MIN_KEY_BYTES = 16
DIGEST_BYTES = 10  # the probability of any collision among 10^9 identifiers is below 10^-6
COORDINATE_DECIMALS = 1  # 0.1 degrees is at most 11 km
# Each prefix is both hashed and prepended to the digest, so changing it changes all pseudonyms.
USER_PREFIX, POST_PREFIX, CHECKIN_PREFIX = "u", "p", "c"

_ALLOWED_COLUMNS_BY_TYPE = {
    "User": "network followers following posts verified horizontal_score vertical_score",
    "Post": "network kind basis created_at reposts event event_category flag descendants size "
    "depth max_breadth forwarders reach structural_virality incomplete",
    "Checkin": "at",
    "Hashtag": "uid name",
    "Category": "uid name",
    "Topic": "uid name method number words security security_share",
    "Cluster": "uid method size",
    "SAME_AS": "status score method location_check meetings conflicts similarity evidence weights",
    "COORDINATES_WITH": "shared by chance group window",
    "FORWARDS": "kind basis older_than_parent",
    "VISITED": "at",
    "ABOUT": "score",
}
_COMMON_ALLOWED_COLUMNS = (
    *("_node", "_start", "_end", "observed_at", "Root", "Missing", "Unusual"),
    *(label for task in TASKS.values() for label in task.node_labels),
)
_TASK_COLUMNS = cs.matches(rf"^({'|'.join(TASKS)})_({'|'.join(PROPERTY_SUFFIXES)}|\w+_at)$")

_HOST_PATTERN = r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}"
# The lookbehinds anchor each alternative at the start of a word, which keeps matching linear.
_IDENTIFIER_PATTERN = re.compile(
    rf"(?P<url>(?:https?|at)://\S+|(?<![a-z0-9.-])(?:www\.[!-~]+|{_HOST_PATTERN}/[!-~]*))"
    rf"|(?P<email>(?<![a-z0-9._+@＠-])[a-z0-9._+-]+@{_HOST_PATTERN})"
    rf"|(?P<mention_prefix>[@＠]|(?<![a-z0-9])u/)(?P<handle>[\w-]+(?:[.·@][\w-]+)*)",
    re.IGNORECASE,
)


def ensure_key_file(path: Path) -> Path:
    """Create `path` with a random key and mode 0600, unless it exists. Return `path`."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(secrets.token_hex(32))
        progress.log_message(f"Created the secret key {path}. Never send it with an export.")
    return path


def read_key(path: Path) -> bytes:
    """Return the key in `path`. Raise `InputError` if it is shorter than `MIN_KEY_BYTES`."""
    key = path.read_bytes().strip()
    if len(key) < MIN_KEY_BYTES:
        raise InputError(
            f"The key in {path} has {len(key)} bytes and could be guessed; "
            f"use at least {MIN_KEY_BYTES}."
        )
    return key


class Pseudonymiser:
    """Maps identifiers to pseudonyms. Exports with the same `key` agree, and can be joined.

    Attributes:
        shuffle_seed: The seed for the row order, as the load order would reveal that of the ids.
    """

    def __init__(self, key: bytes) -> None:
        self._hasher = hashlib.blake2b(key=hashlib.blake2b(key).digest(), digest_size=DIGEST_BYTES)
        self.shuffle_seed = int(self._compute_digest("order", "")[:15], 16)

    def pseudonymise_rows(self, element_type: str, rows: pl.DataFrame) -> pl.DataFrame:
        """Return the allowed and the pseudonymised columns of a batch of one node or edge type."""
        type_columns = _ALLOWED_COLUMNS_BY_TYPE.get(element_type, "").split()
        allowed_columns = cs.by_name(*_COMMON_ALLOWED_COLUMNS, *type_columns, require_all=False)
        replacements = self._build_replacements(element_type)
        return rows.select(
            allowed_columns | _TASK_COLUMNS,
            **{name: expression for name, expression in replacements.items() if name in rows},
        )

    def pseudonymise_text(self, text: str) -> str:
        """Return `text` with pseudonyms for its URLs, e-mail addresses and mentions."""

        def replace_identifier(match: re.Match[str]) -> str:
            if match["url"]:
                return self._hash_url(match["url"])
            if match["email"]:
                return f"{self._compute_digest('email', match['email'].casefold())}@email.invalid"
            return match["mention_prefix"] + self._hash_handle(match["handle"])

        return _IDENTIFIER_PATTERN.sub(replace_identifier, text)

    def _build_replacements(self, element_type: str) -> dict[str, pl.Expr]:
        """Return the expression that replaces each identifying column of `element_type`."""
        uid = pl.col("uid")
        rounded_position = pl.col("position").list.eval(pl.element().round(COORDINATE_DECIMALS))
        hash_user_id = partial(self._hash_id, USER_PREFIX)
        hash_post_id = partial(self._hash_id, POST_PREFIX)
        hash_post_uid = partial(self._hash_uid, POST_PREFIX)
        match element_type:
            case "User":
                return {
                    "uid": _map_strings(partial(self._hash_uid, USER_PREFIX), uid),
                    "id": _map_strings(hash_user_id, uid),
                    "handle": _map_strings(self._hash_handle, pl.col("handle")),
                    "created_at": pl.col("created_at").dt.truncate("1mo"),
                }
            case "Post":
                return {
                    "uid": _map_strings(hash_post_uid, uid),
                    **{
                        name: _map_strings(hash_post_id, build_uid(name))
                        for name in ("id", "parent", "quotes")
                    },
                    "author": _map_strings(hash_user_id, build_uid("author")),
                    "text": _map_strings(self.pseudonymise_text, pl.col("text")),
                    "media": pl.col("media").list.eval(_map_strings(self._hash_url, pl.element())),
                    "position": rounded_position,
                }
            case "Alias":
                return {name: _map_strings(hash_post_uid, pl.col(name)) for name in ("uid", "post")}
            case "Checkin":
                return {
                    "uid": _map_strings(partial(self._hash_id, CHECKIN_PREFIX), uid),
                    "position": rounded_position,
                }
            case "Link":
                url = _map_strings(self._hash_url, uid)
                return {"uid": url, "url": url, "domain": url.str.extract("//([^/]+)")}
            case "FORWARDS":
                return {"instead_of": _map_strings(hash_post_uid, pl.col("instead_of"))}
            case "COORDINATES_WITH":
                posts = pl.col("posts").list.eval(_map_strings(hash_post_uid, pl.element()))
                return {"posts": posts.list.sort()}
        return {}

    def _compute_digest(self, namespace: str, value: str) -> str:
        hasher = self._hasher.copy()
        hasher.update(f"{namespace}:{value}".encode())
        return hasher.hexdigest()

    def _hash_id(self, prefix: str, uid: str) -> str:
        return prefix + self._compute_digest(prefix, uid)

    def _hash_uid(self, prefix: str, uid: str) -> str:
        return f"{uid.partition(':')[0]}:{prefix}{self._compute_digest(prefix, uid)}"

    def _hash_handle(self, handle: str) -> str:
        return "user_" + self._compute_digest("handle", handle.removeprefix("@").casefold())

    def _hash_url(self, url: str) -> str:
        """Hash the host, which can be a person's name, separately, so that equal hosts match."""
        host = re.split("[/?#]", url.partition("://")[2] or url, maxsplit=1)[0]
        host_digest = self._compute_digest("host", host.casefold().removeprefix("www."))
        return f"https://{host_digest}.invalid/{self._compute_digest('link', url)}"


def _map_strings(function: Callable[[str], str], column: pl.Expr) -> pl.Expr:
    """Apply `function` to each value of `column`, except nulls and empty strings."""

    def map_batch(values: pl.Series) -> pl.Series:
        return pl.Series([value and function(value) for value in values.to_list()], dtype=TEXT)

    return column.map_batches(map_batch, TEXT, is_elementwise=True)
