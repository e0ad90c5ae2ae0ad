"""Telegram Desktop's JSON export of one chat, or of all chats of an account.

Message ids are unique only within a chat, so a post's id is `<chat>/<message>`.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from graphsec.ingest.sources.base import Format
from graphsec.ingest.sources.formats.common import Record, format_integer, get_nested, set_parent
from graphsec.ingest.sources.source_file import RawRows, SourceFile
from graphsec.utils.strings import fold_keyword


def _get_peer_id(chat: Record) -> str:
    """Return the chat's id with its type prefix, because each type has a separate id space."""
    chat_type, number = fold_keyword(chat.get("type", "")), format_integer(chat["id"])
    if chat_type.endswith(("channel", "supergroup")):
        return f"channel{number}"
    return f"chat{number}" if chat_type.endswith("group") else f"user{number}"


def _get_sender_id(message: Record, peer_id: str) -> str | None:
    """Return `from_id` with its type prefix, which exports from before 2021 omit."""
    sender_id = message.get("from_id")
    number = format_integer(sender_id)
    if not number.isdigit():
        return sender_id
    return peer_id if peer_id == f"channel{number}" else f"user{number}"


def _get_id_namespace(chat: Record, peer_id: str) -> str:
    """Return the prefix of the post ids. In a private chat, it includes the exporting account."""
    if not peer_id.startswith("user") or chat["type"] == "saved_messages":
        return peer_id
    sender_ids = (_get_sender_id(message, peer_id) for message in chat["messages"])
    owner_id = next((sender for sender in sender_ids if sender not in (None, peer_id)), None)
    return f"{owner_id}-{peer_id}" if owner_id else peer_id


def _make_stable_ids(chat: Record, peer_id: str) -> dict[str, str]:
    """Map a basic group's message ids, which differ per member, to `<time>-<sender>-<count>`."""
    if not peer_id.startswith("chat"):
        return {}
    stable_ids, key_counts = {}, Counter[str]()
    for message in chat["messages"]:
        if isinstance(message, dict) and (timestamp := _get_timestamp(message)):
            key = f"{format_integer(timestamp)}-{_get_sender_id(message, peer_id)}"
            key_counts[key] += 1
            stable_ids[format_integer(message.get("id"))] = f"{key}-{key_counts[key]}"
    return stable_ids


def _get_timestamp(message: Record) -> Any:
    """Return the epoch time. Older exports have only `date`, in the exporter's time zone."""
    return message.get("date_unixtime") or message.get("date")


def _make_text_columns(message: Record) -> Record:
    text = message.get("text") or get_nested(message, "poll", "question") or ""
    parts = text if isinstance(text, list) else [text]
    entities = [part for part in parts if isinstance(part, dict)]
    links = [item.get("href") or item["text"] for item in entities if item["type"].endswith("link")]
    return {
        "text": "".join(part["text"] if isinstance(part, dict) else part for part in parts),
        "links": [link if "://" in link else f"https://{link}" for link in links],
        "hashtags": [item["text"] for item in entities if item["type"] == "hashtag"],
    }


def _make_post_row(
    message: Record, chat: Record, peer_id: str, make_post_id: Callable[[Any], str]
) -> Record:
    media_paths = (message.get("photo"), message.get("file"))
    post = {
        "id": make_post_id(message["id"]),
        "author": _get_sender_id(message, peer_id),
        "created_at": _get_timestamp(message),
        # A file that was not exported has "(File not included...)" as its path.
        "media": [path for path in media_paths if path and not path.startswith("(File")],
        "lat": get_nested(message, "location_information", "latitude"),
        "lon": get_nested(message, "location_information", "longitude"),
        "community": chat.get("name"),
        **_make_text_columns(message),
    }
    if peer_id.startswith("channel"):
        post["url"] = f"https://t.me/c/{post['id'].removeprefix('channel')}"
    if "forwarded_from" in message:  # a display name; the export does not identify the original
        post |= {"kind": "repost", "forwarded_from": message["forwarded_from"]}
    if parent_id := message.get("reply_to_message_id"):
        if parent_peer_id := message.get("reply_to_peer_id"):
            set_parent(post, f"{parent_peer_id}/{format_integer(parent_id)}")
        else:
            set_parent(post, make_post_id(parent_id))
    return post


def _convert_chat(file: SourceFile, chat: Record) -> Iterator[RawRows]:
    peer_id = _get_peer_id(chat)
    namespace, stable_ids = _get_id_namespace(chat, peer_id), _make_stable_ids(chat, peer_id)
    display_names: dict[str, Any] = {}

    def make_post_id(message_id: Any) -> str:
        number = format_integer(message_id)
        return f"{namespace}/{stable_ids.get(number, number)}"

    def convert_message(message: Record) -> Iterator[RawRows]:
        if fold_keyword(message["type"]) != "message":
            file.add_note("service messages, which are not posts")
            return
        post = _make_post_row(message, chat, peer_id, make_post_id)
        if post["author"]:
            display_names[post["author"]] = message.get("from")
        yield "posts", post

    yield from file.convert_records(convert_message, chat["messages"])
    for account_id, name in display_names.items():
        yield "users", {"id": account_id, "name": name}


def _get_chats(export: Record) -> list[Record]:
    if "messages" in export:
        return [export]
    return [
        chat for key in ("chats", "left_chats") for chat in get_nested(export, key, "list") or ()
    ]


def _matches_file(file: SourceFile) -> bool:
    is_single_chat = {"type", "id", "messages"} <= file.first_record.keys()
    return is_single_chat or get_nested(file.first_record, "chats", "list") is not None


def _read_file(file: SourceFile) -> Iterator[RawRows]:
    chats = (chat for export in file.iter_records() for chat in _get_chats(export))
    return file.convert_records(partial(_convert_chat, file), chats)


FORMAT = Format("telegram", _matches_file, _read_file, network="telegram")
