"""Normalise and tokenise English and Chinese text."""

import re
import unicodedata
from importlib.resources import files
from pathlib import Path

import polars as pl

from graphsec.errors import InputError

# Regular expressions that are valid in both `re` and Polars. `HAN` belongs in a character class.
LINK_PATTERN = r"https?://[!-~]*"
MENTION_PATTERN = r"@[\w-]+"
HAN_RANGES = "\u3400-\u4dbf\u4e00-\u9fff"

STOP_WORDS = frozenset(files(__package__).joinpath("stop_words.txt").read_text("utf-8").split())

_LETTERS = rf"[^\W_{HAN_RANGES}]+"
_TOKEN_PATTERN = re.compile(
    rf"([{HAN_RANGES}]+)|{LINK_PATTERN}|{MENTION_PATTERN}|{_LETTERS}(?:'{_LETTERS})?|\S"
)


def normalise_texts(texts: pl.Series) -> pl.Series:
    """Apply NFKC and convert to lower case, so that `Ｆree` is `free`. Null becomes empty."""
    return texts.cast(pl.String).fill_null("").str.normalize("NFKC").str.to_lowercase()


def build_deduplication_keys(texts: pl.Series) -> pl.Series:
    """Return each text's copy key, which is equal for exact duplicates.

    The key is the normalised text without repost prefixes, links, mentions, spaces and punctuation.
    """
    return normalise_texts(texts).str.replace_all(
        rf"\brt\s+{MENTION_PATTERN}|{LINK_PATTERN}|{MENTION_PATTERN}|[\W_]", ""
    )


def tokenise_text(text: str) -> list[str]:
    """Split `text` into lower-case words, links, mentions and symbols. Chinese is segmented.

    >>> tokenise_text("@ann It's flooding! 网络安全事件")
    ['@ann', "it's", 'flooding', '!', '网络安全', '事件']
    """
    tokens: list[str] = []
    normalised_text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    for match in _TOKEN_PATTERN.finditer(normalised_text):
        if chinese_text := match[1]:
            import rjieba  # its dictionary is slow to load, and English text does not need it

            tokens += rjieba.cut(chinese_text)
        else:
            tokens.append(match[0])
    return tokens


def mask_tokens(text: str) -> list[str]:
    """Tokenise `text`, with the placeholders `<link>`, `<user>` and `<number>`."""
    return [_mask_token(token) for token in tokenise_text(text)]


def extract_content_words(text: str) -> list[str]:
    """Return the tokens other than stop words, links, mentions, numbers and single characters."""
    return [
        token
        for token in mask_tokens(text)
        if len(token) > 1 and token[0].isalnum() and token not in STOP_WORDS
    ]


def read_word_list(path: Path) -> list[str]:
    """Read a UTF-8 file with one word or phrase per line. `# ` starts a comment line."""
    try:
        lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8; save the word list in that encoding.") from error
    except OSError as error:
        raise InputError(f"Cannot read the word list {path}: {error.strerror}.") from error
    return [line for line in lines if line and not line.startswith("# ")]


def _mask_token(token: str) -> str:
    if "://" in token:
        return "<link>"
    if token[0] == "@" and len(token) > 1:
        return "<user>"
    return "<number>" if token.isdigit() else token
