"""The word list that marks topics as security-related."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from graphsec.text.tokenisation import HAN_RANGES, read_word_list
from graphsec.utils.files import write_atomically

DEFAULT_WORD_LIST = Path(__file__).with_name("security_words.txt")
ENGLISH_SUFFIXES = ("", "s", "es", "d", "ed", "ing", "er", "ers")


def read_security_words(workspace: Path, source: Path | Sequence[str] | None) -> list[str]:
    """Return the words of `source`: a file, the words themselves, or by default the workspace's."""
    if source is None:
        source = ensure_word_list(workspace)
    return read_word_list(source) if isinstance(source, Path) else list(source)


def ensure_word_list(workspace: Path) -> Path:
    """Return the path of the workspace's editable word list, copying the default if needed."""
    path = workspace / DEFAULT_WORD_LIST.name
    if not path.exists():
        workspace.mkdir(parents=True, exist_ok=True)
        with write_atomically(path) as temporary_path:
            DEFAULT_WORD_LIST.copy(temporary_path)
    return path


def match_security_words(words: Sequence[str], security_words: Sequence[str]) -> np.ndarray:
    """Return a Boolean mask of the `words` that match one of `security_words`.

    An English entry also matches with any of `ENGLISH_SUFFIXES`, and a Chinese entry also matches
    as a substring.
    """
    inflections = {word.lower() + suffix for word in security_words for suffix in ENGLISH_SUFFIXES}
    chinese_entries = [word for word in security_words if re.search(f"[{HAN_RANGES}]", word)]
    return np.array(
        [word in inflections or any(entry in word for entry in chinese_entries) for word in words],
        bool,
    )
