"""Extract links and hashtags from text, and normalise them to one form for all networks."""

import polars as pl

from graphsec.schema.tables import MAX_KEY_BYTES
from graphsec.utils.strings import apply_where, keep_where, trim_strings

MAX_HASHTAG_LENGTH = 200
X_PERMALINK_PREFIX = "https://x.com/i/status/"  # a post's permalink is this prefix and its id

# Chinese text follows a link without a space, so a link may contain only alphabetic scripts.
_LINK_PATTERN = (
    r"(?:[hH][tT][tT][pP][sS]?://|(?-u:\b)www\.)"
    r"[0-9A-Za-z\-._~:/?#@!$&'()*+,;=%\u00c0-\u06ff]+(?: ?…)?"
)
_URL_COMPONENTS_PATTERN = (
    r"^(?i:(?:https?:)?//)?(?:[^/?#@]*@)?(?i:www\.)?(?P<host>[\w\-]+(?:\.[\w\-]+)+)\.?"
    r"(?::(?:80|443)|(?P<port>:\d+))?(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?P<fragment>#.*)?$"
)
_TRACKING_PARAMETER_PATTERN = (
    r"(?i)&(?:utm_\w+|fbclid|gclid|dclid|msclkid|yclid|twclid|igsh|igshid|mc_cid|mc_eid|mibextid"
    r"|ref_src|ref_url|_ga|spm)=[^&]*"
)
# These parameters are for tracking on the matching hosts, but may select content on others.
_TRACKING_PARAMETERS_BY_HOST = {
    r"^(?:twitter|x)\.com$": r"&[st]=[^&]*",
    r"^(?:youtu\.be|(?:m\.)?youtube\.com|open\.spotify\.com)$": r"&(?:si|feature)=[^&]*",
}

_WEIBO_HASHTAG_PATTERN = r"#[^#\n]{1,64}#"
# Polars has no lookbehind. The optional first character lets `filter_hashtags` discard `a#b`,
# `&#39;` and `/#top`.
_HASHTAG_PATTERN = r"#[^#\s]*\p{Han}[^#\s]*#|[0-9A-Za-z_&/]?[#＃]\w+"


def extract_links(text: pl.Series) -> pl.Series:
    """Return the list of URLs in each text, including any trailing punctuation."""
    return text.str.extract_all(_LINK_PATTERN)


def strip_trailing_punctuation(links: pl.Series) -> pl.Series:
    """Strip sentence punctuation from extracted `links`. Truncated links become null."""
    links = links.str.replace(r"//@.*", "")  # Weibo's repost separator
    links = apply_where(links, links.str.contains(r"[^ ]…$|\.\.\.$"), _nullify_truncated_links)
    links = links.str.strip_chars_end(".,;:!?'*( …")
    opening_count = links.str.count_matches("(", literal=True)
    is_unbalanced = links.str.count_matches(")", literal=True) > opening_count
    return apply_where(
        links, is_unbalanced, lambda link: link.str.replace(r"[.,;:!?']*\)[^)]*$", "")
    )


def normalise_links(links: pl.Series) -> pl.Series:
    """Return the canonical form of each link, or null if it is too long or not an HTTP URL.

    The canonical form has the scheme https and a lower-case host. It has no `www.`, credentials,
    default port, trailing slash, tracking parameters or fragment, except the routes `#!` and `#/`.
    """
    links = trim_strings(links).str.replace_all("&amp;", "&", literal=True)
    is_http = ~links.str.contains(r"^(?i:mailto|tel):")
    host, query = pl.col("host"), pl.col("query")
    components = links.str.extract_groups(_URL_COMPONENTS_PATTERN).struct.unnest()
    components = components.with_columns(
        host.str.to_lowercase(),
        query=("&" + query).str.replace_all(_TRACKING_PARAMETER_PATTERN, ""),
    )
    for host_pattern, parameter_pattern in _TRACKING_PARAMETERS_BY_HOST.items():
        components = components.with_columns(
            query=pl.when(host.str.contains(host_pattern))
            .then(query.str.replace_all(parameter_pattern, ""))
            .otherwise(query)
        )
    url = pl.concat_str(
        pl.lit("https://"),
        host,
        "port",
        pl.col("path").str.strip_chars_end("/"),
        "?" + query.str.strip_chars("&").replace("", None),
        pl.col("fragment").str.extract(r"^#[!/].+", 0),
        ignore_nulls=True,
    )
    is_valid = is_http & host.is_not_null() & (url.str.len_bytes() <= MAX_KEY_BYTES)
    return components.select(pl.when(is_valid).then(url).alias(links.name)).to_series()


def extract_hashtag_candidates(text: pl.Series, network: pl.Series) -> pl.Series:
    """Return each text's hashtag matches. On Weibo, `#` encloses a tag, which may have spaces."""
    text = keep_where(text.str.contains("[#＃]"), text)
    return pl.select(
        pl.when(network.str.contains("weibo", literal=True))
        .then(text.str.extract_all(_WEIBO_HASHTAG_PATTERN))
        .otherwise(text.str.extract_all(_HASHTAG_PATTERN))
    ).to_series()


def filter_hashtags(candidates: pl.Series) -> pl.Series:
    """Keep the `candidates` that start with `#` and contain a letter. The others become null."""
    return keep_where(candidates.str.contains(r"^[#＃].*\p{L}"), candidates)


def normalise_hashtags(tags: pl.Series) -> pl.Series:
    """Return `tags` in lower case and without `#`, or null if they are empty or too long."""
    tags = trim_strings(tags).str.normalize("NFKC").str.strip_chars("#. ").str.to_lowercase()
    return keep_where(tags.str.len_chars().is_between(1, MAX_HASHTAG_LENGTH), tags)


def _nullify_truncated_links(links: pl.Series) -> pl.Series:
    """Of `links` that end in an ellipsis, keep only shortened URLs that have their full length."""
    return links.str.extract(r"^(https?://t\.co/\w{10}|https?://t\.cn/\w{7,8})(?:…|\.\.\.)$")
