"""Render posts and account profiles."""

import re
from collections.abc import Sequence

from nicegui import ui

from graphsec.workbench.components.view import build_url
from graphsec.workbench.components.widgets import format_value, render_properties, render_tag
from graphsec.workbench.rows import Row, get_uid

MAX_TEXT_LENGTH = 5_000
# Not \b, which does not match between Chinese words.
WORD_BOUNDARY = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"


def render_posts(posts: Sequence[Row], highlighted_words: Sequence[str] = ()) -> None:
    """Render rows of `Graph.get_posts`."""
    for post in posts:
        with ui.column().classes("post"):
            render_byline(post)
            render_text(post["text"], highlighted_words)


def render_byline(post: Row) -> None:
    with ui.row().classes("byline"):
        if post.get("account"):
            ui.link(post["author"], build_url("/account", uid=post["account"])).classes("strong")
        else:
            ui.label(post["author"] or "Unknown author").classes("strong")
        render_tag(post["network"])
        if post["created_at"]:
            ui.label(f"{format_value(post['created_at'])} UTC").classes("muted")
        ui.space()
        ui.link("Tree", build_url("/tree", post=get_uid(post)))
        _render_permalink(post["url"])


def render_text(text: str | None, highlighted_words: Sequence[str] = ()) -> None:
    if not text:
        ui.label("No text").classes("muted")
        return
    with ui.element().classes("text").props("dir=auto"):
        for index, segment in enumerate(split_on_words(text[:MAX_TEXT_LENGTH], highlighted_words)):
            ui.label(segment).classes("highlight" if index % 2 else "")
    if len(text) > MAX_TEXT_LENGTH:
        ui.label(f"The first {MAX_TEXT_LENGTH:,} of {len(text):,} characters.").classes("muted")


def render_profile(account: Row, *, show_missing: bool = False) -> None:
    """Render a row of `Graph.get_accounts`. `show_missing` keeps adjacent profiles aligned."""
    with ui.row().classes("byline"):
        handle = account["handle"] or account["id"]
        ui.link(handle, build_url("/account", uid=account["uid"])).classes("title")
        render_tag(account["network"])
        for flag in account["flags"]:
            render_tag(flag.lower(), "warning")
        ui.space()
        _render_permalink(account["url"])
    counts = "{post_count:,} posts, {follower_count:,} followers, follows {following_count:,}"
    properties = {
        "Name": account["name"],
        "Profile place": account["location"],
        "Joined": account["created_at"] and f"{account['created_at']:%Y-%m-%d}",
        "In the graph": counts.format_map(account),
        "Bio": account["bio"],
    }
    placeholder = "–" if show_missing else None
    render_properties({name: value or placeholder for name, value in properties.items()})


def split_on_words(text: str, words: Sequence[str]) -> list[str]:
    """Split `text` so that the segments at odd indices are case-insensitive matches of `words`."""
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    if not longest_first:
        return [text]
    alternatives = "|".join(map(re.escape, longest_first))
    return re.split(f"{WORD_BOUNDARY}({alternatives}){WORD_BOUNDARY}", text, flags=re.IGNORECASE)


def sanitise_url(url: str | None) -> str | None:
    """Return `url` if its scheme is HTTP or HTTPS. Other schemes can run code."""
    return url if url and re.match(r"https?://", url, re.IGNORECASE) else None


def _render_permalink(url: str | None) -> None:
    if target := sanitise_url(url):
        ui.link("Open ↗", target, new_tab=True).props('rel="noopener noreferrer"')
