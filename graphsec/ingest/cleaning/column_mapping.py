"""Identify the standard table of a header row, and map its headers to standard columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from graphsec.errors import InputError
from graphsec.schema.tables import TABLES

# Some sources have one parent column for each kind of post, instead of `parent` and `kind`.
KIND_BY_PARENT_COLUMN = {"repost_of": "repost", "reply_to": "reply", "quote_of": "quote"}
PROVENANCE_COLUMNS = ("_source", "_line")

_POST_ID_ALIASES = "tweet_id status_id post_id comment_id message_id"
_USER_ID_ALIASES = "user_id author_id account_id userid"
_TIME_ALIASES = "created_at timestamp datetime date_time created created_utc date time"

# Each standard column's aliases, separated by spaces, in descending order of priority.
_COMMON_ALIASES = {
    "network": "network platform",
    "lat": "lat latitude",
    "lon": "lon longitude lng long",
    "user": f"user {_USER_ID_ALIASES} author username screen_name",
    "time": f"time checkin_time check_in_time visit_time visited_at at utc_time {_TIME_ALIASES}",
}
_TABLE_ALIASES = {
    "users": {
        "id": f"id_str id {_USER_ID_ALIASES} user",
        "handle": "handle screen_name username user_name",
        "name": "name display_name full_name",
        "bio": "bio description biography",
        "url": "url profile_url permalink",
        "created_at": "created_at account_created_at created joined",
        "followers": "followers followers_count follower_count",
        "following": "following following_count friends_count follows_count",
        "posts": "posts statuses_count posts_count post_count tweet_count",
    },
    "follows": {
        "source": "source source_id follower follower_id from from_id src",
        "target": "target target_id followee followee_id followed followed_id following "
        "following_id to to_id dst",
    },
    "posts": {
        "id": f"id_str id {_POST_ID_ALIASES}",
        "author": f"author user_id_str {_USER_ID_ALIASES} user username screen_name "
        "user_screen_name",
        "created_at": f"created_at posted_at published_at publish_date tweet_time {_TIME_ALIASES}",
        "text": "full_text text tweet_text content body message tweet",
        "parent": "parent parent_id",
        "repost_of": "repost_of retweet_of retweeted_status_id retweet_status_id retweet_tweet_id "
        "retweeted_tweet_id",
        "reply_to": "in_reply_to_status_id_str in_reply_to_status_id in_reply_to_tweet_id "
        "in_reply_to_id reply_to_status_id reply_to_id",
        "quote_of": "quoted_status_id_str quoted_status_id quoted_tweet_id quoted_tweet_tweet_id",
        "received_at": "received_at indexed_at",
        "url": "url permalink tweet_url status_url post_url",
        "links": "links urls",
        "reposts": "reposts repost_count reposts_count retweet_count retweets shares",
    },
    "checkins": {},
    "visits": {"category": "category venue_category site_category"},
    "links": {},
    "labels": {
        "id": f"id_str id {_POST_ID_ALIASES} {_USER_ID_ALIASES} root",
        "label": "label class verdict",
    },
}
# These distinguish tables whose required columns all match. An earlier table has priority.
_DISCRIMINATIVE_COLUMNS = {
    "links": ("id_a",),
    "posts": ("text", "parent", *KIND_BY_PARENT_COLUMN),
    "checkins": ("lat",),
    "visits": ("category",),
    "follows": ("source",),
    "users": ("handle", "name", "bio", "followers", "following", "verified"),
    "labels": ("label",),
}
_FILE_NAME_KEYWORDS = {
    "users": "users accounts profiles nodes",
    "follows": "follows edges followers following friends",
    "posts": "posts tweets statuses comments messages toots",
    "checkins": "checkins",
    "visits": "visits",
    "links": "links seeds anchors",
    "labels": "labels verdicts",
}


def normalise_header(header: str, separator: str = "") -> str:
    """Return the lower-case alphanumeric tokens of `header`, joined by `separator`.

    `Tweet ID` and `tweet.id` both become `tweetid`, or `tweet_id` with the separator `_`.
    """
    return separator.join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", header).lower()))


def _build_aliases(table: str) -> dict[str, list[str]]:
    defaults = {column: _COMMON_ALIASES.get(column, column) for column in TABLES[table].columns}
    return {
        column: [normalise_header(alias) for alias in aliases.split()]
        for column, aliases in (defaults | _TABLE_ALIASES[table]).items()
    }


COLUMN_ALIASES = {table: _build_aliases(table) for table in TABLES}
ALL_COLUMN_ALIASES = {
    alias for table in COLUMN_ALIASES.values() for aliases in table.values() for alias in aliases
}


def match_columns(
    table: str, headers: Sequence[str], overrides: Mapping[str, str]
) -> dict[str, str]:
    """Map each column of `table` to its header, by `overrides` first and then by alias.

    Columns without a matching header are omitted. Of two equivalent headers, the first is used.
    """
    header_by_key = {normalise_header(header).casefold(): header for header in reversed(headers)}
    matches = {}
    for column, header in overrides.items():
        key = normalise_header(header).casefold()
        if column in COLUMN_ALIASES[table] and key in header_by_key:
            matches[column] = header_by_key[key]
    for column, aliases in COLUMN_ALIASES[table].items():
        candidates = [header_by_key[alias] for alias in aliases if alias in header_by_key]
        unmatched = [header for header in candidates if header not in matches.values()]
        if column not in matches and unmatched:
            matches[column] = unmatched[0]
    return matches


def find_missing_columns(table: str, matches: Mapping[str, str]) -> list[str]:
    """Return the required columns that `matches` lacks, except networks, which have an option."""
    required = TABLES[table].required
    return [name for name in required if name not in matches and not name.startswith("network")]


def identify_table(
    headers: Sequence[str], file_name: str, overrides: Mapping[str, str]
) -> str | None:
    """Identify the table by its discriminative columns, then by the name of its file or sheet."""
    matches = {table: match_columns(table, headers, overrides) for table in _DISCRIMINATIVE_COLUMNS}
    complete_tables = [
        table for table in matches if not find_missing_columns(table, matches[table])
    ]
    candidates = [
        table
        for table in complete_tables
        if matches[table].keys() & set(_DISCRIMINATIVE_COLUMNS[table])
    ]
    table_from_name = _infer_table_from_name(file_name)
    if candidates:
        return table_from_name if table_from_name in candidates else candidates[0]
    if table_from_name is not None:
        return table_from_name
    post_headers = {"author", *map(normalise_header, _POST_ID_ALIASES.split())}
    has_post_header = not post_headers.isdisjoint(map(normalise_header, headers))
    return "posts" if "posts" in complete_tables and has_post_header else None


def check_column_mapping(overrides: Mapping[str, str]) -> None:
    """Raise an `InputError` if a key of `overrides` is not a column of any standard table."""
    for column, header in overrides.items():
        if not any(column in aliases for aliases in COLUMN_ALIASES.values()):
            raise InputError(
                f"No standard table has a column {column!r}; `columns` takes the standard name "
                f"first and the source's header second, as in id={header}."
            )


def _infer_table_from_name(file_name: str) -> str | None:
    """Return the table of the last keyword in `file_name`: `user_labels` is a labels table."""
    tokens = re.findall(r"[a-z]+", re.sub(r"check[-_ ]ins", "checkins", file_name.lower()))
    tables = {
        keyword: table
        for table, keywords in _FILE_NAME_KEYWORDS.items()
        for keyword in keywords.split()
    }
    return next((tables[token] for token in reversed(tokens) if token in tables), None)
