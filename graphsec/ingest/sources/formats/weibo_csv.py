"""The CSV files of weibo-crawler, weibo-search and weiboSpider: posts, and `users.csv`."""

import re
from collections.abc import Iterator
from typing import Any

from graphsec.ingest.cleaning.ids import CORRUPT_ID_REMEDY, detect_zeroed_digits
from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats import csv_rows, weibo
from graphsec.ingest.sources.formats.common import Record, split_cell
from graphsec.ingest.sources.source_file import RawRows, SourceFile
from graphsec.utils.strings import trim_strings

_UNDERSCORED_COLUMNS = ("user_id", "retweet_id")  # normalisation leaves the other names unchanged
_ORIGINAL_PREFIX = "源微博"  # of the columns that describe a repost's original
_CRAWL_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
# Each column of decimal ids -> the optional column of the same ids in base 62.
_BASE62_COLUMNS = {"id": "bid", "源微博id": "源微博bid", "retweet_id": None}
# Standard name -> source name.
_USER_COLUMN_MAPPING = {
    "id": "用户id",
    "handle": "昵称",
    "bio": "简介",
    "location": "所在地",
    "created_at": "注册时间",
    "followers": "粉丝数",
    "following": "关注数",
    "posts": "微博数",
    "verified": "是否认证",
    "gender": "性别",
}


def _make_post_row(row: Record, prefix: str, author_id: Any, observed_at: str | None) -> Record:
    def get_cell(*names: str) -> Any:
        """Return the first non-null cell of `names`, which differ by crawler and version."""
        values = (row.get(prefix + name) for name in names)
        return next((value for value in values if value and value != weibo.NULL_VALUE), None)

    image_urls = split_cell(get_cell("原始图片url", "微博图片url"), ",")
    video_url, article_url = get_cell("视频url", "微博视频url"), get_cell("头条文章url")
    return weibo.make_post_row(
        weibo.parse_post_id(get_cell("bid", "微博id"), get_cell("id")),
        author_id,
        get_cell("正文", "微博正文"),
        created_at=get_cell("完整日期", "日期", "发布时间"),
        links=[article_url] if article_url else None,
        media=[*image_urls, video_url] if video_url else image_urls,
        reposts=get_cell("转发数"),
        place=get_cell("位置", "发布位置"),
        observed_at=observed_at,
    )


def _make_author_row(account_id: Any, handle: str | None) -> Record:
    return {"id": account_id, "handle": handle, "url": weibo.make_profile_url(account_id)}


def _make_user_row(row: Record, observed_at: str | None) -> Record:
    user = {name: row.get(column) for name, column in _USER_COLUMN_MAPPING.items()}
    user["id"] = user["id"] and user["id"].strip("\ufeff\t")
    return user | {"url": weibo.make_profile_url(user["id"]), "observed_at": observed_at}


def _convert_post(row: Record, owner: Record, observed_at: str | None) -> Iterator[RawRows]:
    author_id = row.get("user_id") or owner.get("id")
    handle = row.get("用户昵称") or owner.get("handle")
    post = _make_post_row(row, "", author_id, observed_at)
    if row.get("user_id"):
        yield "users", _make_author_row(author_id, handle)
    root_id = weibo.parse_post_id(decimal_id=row.get("retweet_id"))
    if row.get(_ORIGINAL_PREFIX + "id"):
        original = _make_post_row(row, _ORIGINAL_PREFIX, row.get("源用户id"), observed_at)
        root_id = original["id"]
        yield "posts", original
        if original["author"]:
            yield "users", _make_author_row(original["author"], row.get("源用户昵称"))
    if root_id:
        yield from weibo.expand_repost_chain(post, root_id, handle)
    elif str(row.get("是否为原创微博")).lower() == "false":
        yield "posts", post | {"kind": "repost"}  # weiboSpider does not identify the original
    else:
        yield "posts", post


def _find_timeline_owner(file: SourceFile) -> Record:
    """Return the author of a timeline, `<handle>/<account id>.csv`, or `{}` for another file."""
    if csv_rows.has_columns(file, "user_id") or not file.stem.isdigit():
        return {}
    directory_name = file.path_parts[-2] if len(file.path_parts) > 1 else None
    users_file = file.find_sibling("users.csv") or file.find_sibling("../users.csv")
    users = csv_rows.iter_rows(users_file) if users_file else ()
    handles = (user.get("昵称") for user in users if user.get("用户id") == file.stem)
    return {"id": file.stem, "handle": next(handles, directory_name)}


def _iter_valid_rows(file: SourceFile) -> Iterator[Record]:
    """Reject decimal ids with zeroed digits, which cleaning cannot detect in base 62."""
    reason = f"an id had its last digits zeroed by a spreadsheet; {CORRUPT_ID_REMEDY}"
    for frame in csv_rows.iter_frames(file, _UNDERSCORED_COLUMNS):
        zeroed_masks = [
            detect_zeroed_digits(trim_strings(frame[decimal_column]))
            for decimal_column, base62_column in _BASE62_COLUMNS.items()
            if decimal_column in frame.columns and base62_column not in frame.columns
        ]
        rows = csv_rows.iter_frame_rows(file, frame)
        for row, *is_zeroed in zip(rows, *zeroed_masks, strict=True):
            if any(is_zeroed):
                file.reject_record(reason, row)
            else:
                yield row


def _matches_file(file: SourceFile) -> bool:
    names = csv_rows.get_normalised_names(file)
    has_posts = names & {"id", "微博id"} and names & {"正文", "微博正文"}
    return bool(has_posts) or {"用户id", "昵称", "微博数"} <= names


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    owner = _find_timeline_owner(file)
    observed_at = None

    def convert_row(row: Record) -> Iterator[RawRows]:
        nonlocal observed_at
        cells = [cell.strip("\ufeff") for cell in row.values() if isinstance(cell, str)]
        # Some crawler versions write the timestamp of each crawl as a single-cell row.
        if len(cells) == 1 and _CRAWL_TIMESTAMP.fullmatch(cells[0]):
            observed_at = cells[0]
        elif "用户id" in row:
            yield "users", _make_user_row(row, observed_at)
        else:
            yield from _convert_post(row, owner, observed_at)

    return file.convert_records(convert_row, _iter_valid_rows(file))


FORMAT = Format(
    "weibo-csv", _matches_file, _read_file, network=weibo.NETWORK, timezone=weibo.TIMEZONE
)
