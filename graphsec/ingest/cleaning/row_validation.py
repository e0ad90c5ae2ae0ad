"""Apply each table's cross-column constraints and defaults, after its columns are cleaned."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import polars as pl

from graphsec.ingest.cleaning.column_mapping import KIND_BY_PARENT_COLUMN
from graphsec.ingest.cleaning.diagnostics import CleaningDiagnostics
from graphsec.ingest.cleaning.strings import clean_items
from graphsec.schema.limits import MAX_LATITUDE, MAX_LONGITUDE
from graphsec.schema.tasks import RUMOUR, TASKS
from graphsec.text import urls
from graphsec.utils.strings import fold_keyword, keep_where

MAX_CLOCK_SKEW = timedelta(days=1)  # more than a wrong time zone or clock drift can explain
MIN_CREATION_TIME = datetime(1980, 1, 1, tzinfo=UTC)
TASK_BY_KEYWORD = {keyword: task.name for task in TASKS.values() for keyword in task.keywords}

_IS_VALID_POSITION = (pl.col("lat").abs() <= MAX_LATITUDE) & (pl.col("lon").abs() <= MAX_LONGITUDE)
# A short id is more often a surrogate key than a post from before 2010. Its permalink would open
# an unrelated post.
_HAS_X_POST_ID = (pl.col("network") == "twitter") & pl.col("id").str.contains(r"^[0-9]{15,19}$")


def validate_posts(rows: pl.DataFrame, diagnostics: CleaningDiagnostics) -> pl.DataFrame:
    """Resolve parents, nullify invalid positions, and derive `flag`, `url`, links and hashtags."""
    rows = _resolve_parents(rows, diagnostics)
    is_valid_position = rows.select(_IS_VALID_POSITION.fill_null(False)).to_series()
    has_coordinate = rows["lat"].is_not_null() | rows["lon"].is_not_null()
    diagnostics.add_note(
        has_coordinate & ~is_valid_position,
        "positions that are incomplete or out of range, set to null",
    )
    permalink = pl.when(_HAS_X_POST_ID, pl.col("missing").is_null()).then(
        urls.X_PERMALINK_PREFIX + pl.col("id")
    )
    return rows.with_columns(
        pl.when(is_valid_position).then(pl.col("lat", "lon")),
        flag=pl.coalesce("flag", _flag_implausible_times(rows, diagnostics)),
        url=pl.coalesce("url", permalink),
        links=_resolve_links(rows, diagnostics),
        hashtags=_resolve_hashtags(rows),
    )


def validate_checkins(rows: pl.DataFrame, diagnostics: CleaningDiagnostics) -> pl.DataFrame:
    """Reject check-ins whose coordinates are out of range."""
    is_out_of_range = rows.select(~_IS_VALID_POSITION).to_series()
    diagnostics.reject_rows(is_out_of_range, "lat and lon are out of range; they may be swapped")
    return rows


def validate_account_links(rows: pl.DataFrame, diagnostics: CleaningDiagnostics) -> pl.DataFrame:
    """Reject self-loops. `status` defaults to "seed"."""
    is_self_loop = (rows["network_a"] == rows["network_b"]) & (rows["id_a"] == rows["id_b"])
    diagnostics.reject_rows(is_self_loop, "it links an account to itself")
    return rows.with_columns(pl.col("status").fill_null("seed"))


def validate_labels(rows: pl.DataFrame, diagnostics: CleaningDiagnostics) -> pl.DataFrame:
    """Fill in the defaults: "person" for `source`, and the inferred task for `task`."""
    context, key = diagnostics.context, ("task", "inferred")
    if context.column_state.get(key) is None:
        labels = diagnostics.drop_rejected_rows(rows)["label"]
        context.column_state[key] = _infer_task(context.name, labels)
    return rows.with_columns(
        pl.col("source").fill_null("person"),
        pl.col("task").fill_null(pl.lit(context.column_state[key], pl.String)),
    )


ROW_VALIDATORS: dict[str, Callable[[pl.DataFrame, CleaningDiagnostics], pl.DataFrame]] = {
    "posts": validate_posts,
    "checkins": validate_checkins,
    "links": validate_account_links,
    "labels": validate_labels,
}


def _resolve_parents(rows: pl.DataFrame, diagnostics: CleaningDiagnostics) -> pl.DataFrame:
    """Make `parent`, `kind` and `basis` consistent, merging in any per-kind parent columns."""
    parent, kind, missing = pl.col("parent"), pl.col("kind"), pl.col("missing")
    if any(rows[column].count() for column in KIND_BY_PARENT_COLUMN):
        implied_kind = pl.coalesce(
            pl.when(pl.col(column).is_not_null()).then(pl.lit(column_kind))
            for column, column_kind in KIND_BY_PARENT_COLUMN.items()
        )
        rows = rows.with_columns(
            parent=pl.coalesce(parent, *KIND_BY_PARENT_COLUMN),
            kind=pl.coalesce(kind, implied_kind),
            quotes=pl.coalesce("quotes", pl.when(implied_kind == "reply").then("quote_of")),
        )
    is_inconsistent = (rows["kind"] == "original") & rows["parent"].is_not_null()
    diagnostics.add_note(is_inconsistent, "original posts that have a parent, read as reposts")
    return rows.with_columns(
        kind=pl.when(parent.is_not_null() & (kind.is_null() | (kind == "original")))
        .then(pl.lit("repost"))
        .when(kind.is_null() & missing.is_not_null().and_(missing).not_())
        .then(pl.lit("original"))
        .otherwise(kind),
        basis=pl.when(parent.is_not_null()).then(pl.col("basis").fill_null("recorded")),
        missing=pl.when(missing).then(True),
    )


def _flag_implausible_times(rows: pl.DataFrame, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Return "backdated", "postdated" or null for each post's `created_at`."""
    created_at, received_at = pl.col("created_at"), pl.col("received_at")
    first_observed_at = pl.min_horizontal("observed_at", received_at, pl.lit(datetime.now(UTC)))
    flags = rows.select(
        pl.when((created_at < MIN_CREATION_TIME) | (created_at < received_at - MAX_CLOCK_SKEW))
        .then(pl.lit("backdated"))
        .when(created_at > first_observed_at + MAX_CLOCK_SKEW)
        .then(pl.lit("postdated"))
    ).to_series()
    for flag in flags.drop_nulls().unique().sort():
        diagnostics.add_note(flags == flag, f"posts flagged as {flag}")
    return flags


def _resolve_links(rows: pl.DataFrame, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Return the normalised `links`, extracted from `text` where that column is null."""

    def clean_explicit_links(raw_urls: pl.Series) -> pl.Series:
        links = urls.normalise_links(raw_urls)
        if invalid_count := (links.is_null() & (raw_urls.str.strip_chars() != "")).sum():
            note = "links that are too long or not HTTP URLs, dropped"
            diagnostics.notes[note] += int(invalid_count)
        return links

    def clean_extracted_links(matches: pl.Series) -> pl.Series:
        return urls.normalise_links(urls.strip_trailing_punctuation(matches))

    extracted = urls.extract_links(keep_where(rows["links"].is_null(), rows["text"]))
    return clean_items(rows["links"], clean_explicit_links).fill_null(
        clean_items(extracted, clean_extracted_links)
    )


def _resolve_hashtags(rows: pl.DataFrame) -> pl.Series:
    """Return the normalised `hashtags`, extracted from `text` where that column is null."""
    text = keep_where(rows["hashtags"].is_null(), rows["text"])
    candidates = urls.extract_hashtag_candidates(text, rows["network"])
    return clean_items(rows["hashtags"], urls.normalise_hashtags).fill_null(
        clean_items(candidates, lambda tags: urls.normalise_hashtags(urls.filter_hashtags(tags)))
    )


def _infer_task(file_name: str, labels: pl.Series) -> str | None:
    """Infer the task from the keywords in `file_name`, or else from the classes in `labels`.

    With more than two classes only the rumour keywords apply, since `spam` could be a topic.
    """
    classes = {fold_keyword(label) for label in labels.unique()}
    if len(classes) > 2:
        classes &= set(RUMOUR.keywords)
    for tokens in (re.findall(r"[a-z]+", file_name.lower()), classes):
        task_names = {TASK_BY_KEYWORD[token] for token in tokens if token in TASK_BY_KEYWORD}
        if len(task_names) == 1:
            return task_names.pop()
    return None
