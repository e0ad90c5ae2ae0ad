"""Tokenisers for account attributes: profile fields, posted items, positions and times."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import polars as pl

from graphsec.analysis.linking.network import DAY_MS, HOUR_MS, INDEX_DTYPE, MINUTE_MS, Network

KM_PER_DEGREE = 111.2
WORD_PATTERN = r"\p{Han}|[\w&&\P{Han}]{2,}"

# The handle without its server, which `@ada@host.example` and `ada.bsky.social` include.
HANDLE = pl.col("handle").str.strip_chars_start("@").str.replace(r"@.*|\.bsky\.social$", "")
_NAME, _TIME = pl.col("name"), pl.col("time")


class AttributeFeature(NamedTuple):
    """One tokenisation of an attribute."""

    group: str  # the feature group, which is stored in a link's `evidence`
    tokenise: Callable[[Network], pl.DataFrame]  # one row of `account` and `token` per occurrence
    generates_candidates: bool = True


def fold_text(text: pl.Expr) -> pl.Expr:
    """Return `text` in lower case, without diacritics."""
    return text.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "").str.to_lowercase()


def extract_alphanumerics(text: pl.Expr) -> pl.Expr:
    """Return the folded letters and digits of `text`, or null if it has none."""
    return fold_text(text).str.replace_all(r"[\W_]", "").replace("", None)


def normalise_url(url: pl.Expr) -> pl.Expr:
    """Return `url` in lower case, without its scheme, `www.` and trailing punctuation."""
    stripped = url.str.to_lowercase().str.replace_all(r"^https?://(www\.)?|^www\.|[/.,;)]+$", "")
    return stripped.str.replace(r"^twitter\.com/", "x.com/")


def hash_grid_cell(size_km: float, period_ms: int | None = None, shift: float = 0) -> pl.Expr:
    """Return the hash of a position's cell in a grid of about `size_km`, offset by `shift` cells.

    With `period_ms`, the grid has a time axis too.
    """
    north = pl.col("lat") * KM_PER_DEGREE / size_km
    east = pl.col("lon") * pl.col("lat").round().radians().cos() * KM_PER_DEGREE / size_km
    axes = [north, east, _TIME / period_ms] if period_ms else [north, east]
    coordinates = [(axis + shift).floor().alias(str(i)) for i, axis in enumerate(axes)]
    return pl.struct(*coordinates, grid=pl.lit(size_km + shift, pl.Float64)).hash()


def _select_profile_tokens(token: pl.Expr, network: Network) -> pl.DataFrame:
    return network.profiles.select(account=pl.int_range(pl.len(), dtype=INDEX_DTYPE), token=token)


def _tokenise_value(text: pl.Expr, network: Network) -> pl.DataFrame:
    """Return each account's entire `text` as one token."""
    return _select_profile_tokens(extract_alphanumerics(text), network)


def _tokenise_words(text: pl.Expr, network: Network) -> pl.DataFrame:
    """Return the words of `text`, also splitting camelCase and snake_case."""
    spaced_text = text.str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2").str.replace_all("_", " ")
    words = fold_text(spaced_text.str.head(2000)).str.extract_all(WORD_PATTERN)
    return _select_profile_tokens(words, network).explode("token")


def _tokenise_ngrams(texts: list[pl.Expr], length: int, network: Network) -> pl.DataFrame:
    """Return the character n-grams of `texts`, with ^ and $ as boundary markers."""
    padded_texts = pl.concat(
        _select_profile_tokens("^" + extract_alphanumerics(text).str.head(60) + "$", network)
        for text in texts
    )
    max_offset = (pl.col("token").str.len_chars().cast(pl.Int32) - length).clip(0)
    return (
        padded_texts.drop_nulls()
        .with_columns(offset=pl.int_ranges(max_offset + 1))
        .explode("offset")
        .select("account", pl.col("token").str.slice("offset", length))
    )


def _tokenise_items(kind: str, network: Network) -> pl.DataFrame:
    return network.items.filter(kind=kind).select("account", token="item")


def _tokenise_positions(size_km: float, period_ms: int | None, network: Network) -> pl.DataFrame:
    """Return cells of two staggered grids, so that nearby positions usually match in one."""
    cells = [hash_grid_cell(size_km, period_ms, shift) for shift in (0, 0.5)]
    return pl.concat(network.positions.select("account", token=cell) for cell in cells)


def _tokenise_times(token: pl.Expr, network: Network) -> pl.DataFrame:
    times = pl.concat([network.post_times, network.positions.select("account", "time")])
    return times.unique().select("account", token=token)


ATTRIBUTE_FEATURES = [
    AttributeFeature("handle", partial(_tokenise_value, HANDLE)),
    AttributeFeature("handle", partial(_tokenise_words, HANDLE)),
    AttributeFeature("handle", partial(_tokenise_ngrams, [HANDLE], 2), False),
    AttributeFeature("handle", partial(_tokenise_ngrams, [HANDLE], 3)),
    AttributeFeature("handle", partial(_tokenise_ngrams, [HANDLE], 5)),
    AttributeFeature("name", partial(_tokenise_words, _NAME)),
    AttributeFeature("name", partial(_tokenise_ngrams, [_NAME], 3)),
    AttributeFeature("handle", partial(_tokenise_ngrams, [HANDLE, _NAME], 4), False),
    AttributeFeature("bio", partial(_tokenise_value, normalise_url(pl.col("website")))),
    AttributeFeature("bio", partial(_tokenise_words, pl.col("bio"))),
    AttributeFeature("profile place", partial(_tokenise_words, pl.col("location"))),
    AttributeFeature("links and hashtags", partial(_tokenise_items, "link")),
    AttributeFeature("links and hashtags", partial(_tokenise_items, "hashtag")),
    AttributeFeature("places", partial(_tokenise_positions, 0.03, None)),
    AttributeFeature("places", partial(_tokenise_positions, 0.3, None)),
    AttributeFeature("places", partial(_tokenise_positions, 3, None)),
    AttributeFeature("places", partial(_tokenise_positions, 30, None), False),
    AttributeFeature("meetings", partial(_tokenise_positions, 1, HOUR_MS)),
    AttributeFeature("meetings", partial(_tokenise_positions, 10, DAY_MS)),
    AttributeFeature("meetings", partial(_tokenise_positions, 100, DAY_MS), False),
    AttributeFeature("meetings", partial(_tokenise_positions, 100, 7 * DAY_MS), False),
    AttributeFeature("active times", partial(_tokenise_times, _TIME // (5 * MINUTE_MS)), False),
    AttributeFeature("active times", partial(_tokenise_times, _TIME // HOUR_MS % 24), False),
    AttributeFeature("active times", partial(_tokenise_times, _TIME // DAY_MS), False),
    AttributeFeature("active times", partial(_tokenise_times, _TIME // (30 * DAY_MS)), False),
]
