"""Helpers for the Mastodon formats. The id of an account or a post is its ActivityPub URI."""

import html
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from graphsec.ingest.sources.formats.common import Record

NETWORK = "mastodon"

# The text that follows each element.
_TERMINATORS = dict.fromkeys(("br", "li"), "\n") | dict.fromkeys(
    ("p", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"), "\n\n"
)
_SELECTOR = ",".join(("a", *_TERMINATORS))


class HtmlContent(NamedTuple):
    """The content of an HTML fragment.

    Attributes:
        text: The text, still HTML-escaped like the other text fields, which cleaning unescapes.
        links: The link targets, except those of mentions and hashtags.
    """

    text: str
    links: tuple[str, ...]


def get_host(url: str | None) -> str | None:
    return urlsplit(url).netloc or None if url else None


@lru_cache(maxsize=4096)  # every status repeats the bio and profile fields of its author
def parse_html(markup: str | None, *, is_quote: bool = False) -> HtmlContent:
    """Parse `markup`. With `is_quote`, drop the link that Mastodon adds to the quoted post."""
    if not markup:
        return HtmlContent("", ())
    document = LexborHTMLParser(markup)
    if is_quote and (quote_link := document.css_first("p.quote-inline")):
        quote_link.decompose()
    links = []
    for element in document.css(_SELECTOR):
        if terminator := _TERMINATORS.get(element.tag or ""):
            element.insert_after(terminator)
        elif not element.text().startswith(("@", "#")):
            links.append(element.attrs.get("href"))
    text = html.escape(document.text().strip(), quote=False)
    return HtmlContent(text, tuple(filter(None, links)))


def make_text_columns(markup: str | None, content_warning: str | None, is_quote: bool) -> Record:
    """Return a post's `text` and `links`. `content_warning` becomes the first paragraph."""
    content = parse_html(markup, is_quote=is_quote)
    text = "\n\n".join(part for part in (content_warning, content.text) if part)
    return {"text": text, "links": list(content.links)}
