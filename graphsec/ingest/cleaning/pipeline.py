"""Convert a chunk of raw rows, from any format, to a typed and validated `Batch`.

A value that cannot be parsed becomes null and is counted in a note. Its row is rejected instead if
the column is required, or if the value is a corrupt id. No row is merged or dropped silently.
"""

import re

import polars as pl

from graphsec.errors import InputError
from graphsec.ingest.cleaning import numbers, strings
from graphsec.ingest.cleaning.column_mapping import KIND_BY_PARENT_COLUMN, PROVENANCE_COLUMNS
from graphsec.ingest.cleaning.custom_columns import clean_custom_column, derive_property_name
from graphsec.ingest.cleaning.diagnostics import CleaningDiagnostics, SourceContext
from graphsec.ingest.cleaning.ids import clean_ids
from graphsec.ingest.cleaning.row_validation import ROW_VALIDATORS, TASK_BY_KEYWORD
from graphsec.ingest.cleaning.timestamps import clean_timestamps
from graphsec.schema.tables import (
    BOOLEAN,
    COUNT,
    MAX_KEY_BYTES,
    NUMBER,
    TABLES,
    TEXT,
    TEXTS,
    TIME,
    Batch,
    Table,
    normalise_network,
)
from graphsec.utils.strings import (
    cast_to_string,
    fold_keyword,
    keep_where,
    map_unique,
    trim_strings,
)

MAX_NETWORK_BYTES = 64


def _index_synonyms(**synonyms: str) -> dict[str, str]:
    """Map each keyword, and each of its space-separated synonyms, to the keyword."""
    return {
        synonym: keyword
        for keyword in synonyms
        for synonym in (keyword, *synonyms[keyword].split())
    }


_ID_COLUMNS = {
    *("id", "id_a", "id_b", "user", "author", "parent", "quotes", "source", "target"),
    *KIND_BY_PARENT_COLUMN,
}
_FREE_TEXT_COLUMNS = {"text", "name", "bio", "location"}
_CATEGORICAL_COLUMNS = {"label", "category", "event", "event_category"}
# The accepted keywords of each (table, column) that has a fixed set of values.
_ENUM_KEYWORDS = {
    ("posts", "kind"): _index_synonyms(
        original="post tweet",
        repost="retweet retweeted rt share boost reblog forward",
        reply="replied_to comment",
        quote="quoted",
    ),
    ("posts", "basis"): _index_synonyms(recorded="", text="", inferred=""),
    ("links", "status"): _index_synonyms(
        seed="known", proposed="", accepted="confirmed", rejected=""
    ),
    ("labels", "source"): _index_synonyms(person="human manual", model="machine auto"),
    ("labels", "task"): TASK_BY_KEYWORD,
}
_URL_SEPARATOR = r"\s+|\||[,;](?=\s|https?://|www\.)"
_LIST_SEPARATORS = {
    "links": _URL_SEPARATOR,
    "media": _URL_SEPARATOR,
    "media_titles": r"\|",
    "hashtags": r"[\s,;|，]+|(?=#)",
    "aliases": r"[\s,;|]+",
    "tags": r"[,;|，、]",
}
# Inputs of `validate_posts` that are not columns of the posts table.
_AUXILIARY_POST_COLUMNS = dict.fromkeys(KIND_BY_PARENT_COLUMN, TEXT) | {"received_at": TIME}
_VALUE_TIMES_PATTERN = r"^(?:\w+=-?[0-9]{1,15}(?: |$))+$"
_TOTALS_KEYWORDS = {"total", "totals", "grand total", "合计", "总计"}


def clean_rows(raw_rows: pl.DataFrame, table_name: str, context: SourceContext) -> Batch:
    """Clean `raw_rows`, which have standard column names, `_line` and optionally `_source`."""
    table, diagnostics = TABLES[table_name], CleaningDiagnostics(raw_rows, context)
    dtypes = table.columns | (_AUXILIARY_POST_COLUMNS if table_name == "posts" else {})
    columns: dict[str, pl.Series] = {}
    _reject_totals_row(raw_rows, diagnostics)
    # `observed_at` is cleaned first, because relative times are resolved against it.
    for name in sorted(dtypes, key=lambda name: name != "observed_at"):
        raw_values = raw_rows.get_column(name, default=pl.Series(name).clear(raw_rows.height))
        if name.startswith("network"):
            values = _clean_networks(raw_values, diagnostics)
        elif raw_values.null_count() == raw_rows.height:
            values = pl.Series(dtype=dtypes[name]).clear(raw_rows.height)
        elif dtypes[name] == TIME:
            values = clean_timestamps(raw_values, diagnostics, columns.get("observed_at"))
        else:
            values = _clean_column(raw_values, table, dtypes[name], diagnostics)
        if name in table.required:
            diagnostics.reject_rows(raw_values.is_null() & values.is_null(), f"{name} is blank")
            diagnostics.reject_rows(values.is_null(), f"{name} is blank or cannot be parsed")
        columns[name] = values.alias(name)

    rows = pl.DataFrame(columns)
    if table_name in ROW_VALIDATORS:
        rows = ROW_VALIDATORS[table_name](rows, diagnostics)
    rows = rows.select(*table.columns)
    if table.has_custom_columns:
        for raw_values in raw_rows.drop(*dtypes, *PROVENANCE_COLUMNS, strict=False):
            if raw_values.count():
                name = derive_property_name(raw_values.name, rows.columns)
                values = clean_custom_column(raw_values.alias(name), diagnostics)
                rows = rows.with_columns(values.alias(name))
    return Batch(
        table=table_name,
        rows=diagnostics.drop_rejected_rows(rows),
        source=context.source,
        format=context.format,
        rejected=diagnostics.get_rejected_rows(),
        notes=dict(diagnostics.notes),
    )


def _reject_totals_row(raw_rows: pl.DataFrame, diagnostics: CleaningDiagnostics) -> None:
    """Reject the last row if it is a spreadsheet's summary: `Total`, then only numbers."""
    last_row = raw_rows.drop(PROVENANCE_COLUMNS, strict=False).tail(1)
    cells = [fold_keyword(cell) for column in last_row for cell in cast_to_string(column) if cell]
    if (
        cells
        and cells[0] in _TOTALS_KEYWORDS
        and all(re.fullmatch(r"[-\d.,\s]+", cell) for cell in cells[1:])
    ):
        is_last = pl.int_range(raw_rows.height, eager=True) == raw_rows.height - 1
        diagnostics.reject_rows(is_last, "it is a row of totals")


def _clean_networks(raw_values: pl.Series, diagnostics: CleaningDiagnostics) -> pl.Series:
    """Normalise network names, and fill nulls with the source's default network."""
    name, context = raw_values.name, diagnostics.context
    if raw_values.dtype == pl.Null and len(raw_values) and context.network is None:
        remedies = [f"add a column {name}"] if context.format == "table" else []
        if not remedies or name == "network":
            remedies.append("load it with `network`")
        raise InputError(f"{context.source} does not name its network; {', or '.join(remedies)}.")
    networks = map_unique(cast_to_string(raw_values), normalise_network)
    is_too_long = networks.str.len_bytes() > MAX_NETWORK_BYTES
    diagnostics.reject_rows(is_too_long, f"{name} is longer than {MAX_NETWORK_BYTES} bytes")
    if context.network is None:
        return networks
    return networks.fill_null(normalise_network(context.network) or context.network)


def _clean_column(
    raw_values: pl.Series, table: Table, dtype: pl.DataType, diagnostics: CleaningDiagnostics
) -> pl.Series:
    """Dispatch on `dtype`, and for strings on the column's name."""
    name = raw_values.name
    if dtype == COUNT:
        return numbers.clean_counts(raw_values, diagnostics)
    if dtype == NUMBER:
        return numbers.clean_floats(raw_values, diagnostics)
    if dtype == BOOLEAN:
        return numbers.clean_booleans(raw_values, diagnostics)
    if dtype == TEXTS:
        return _clean_lists(raw_values)
    if (table.name, name) in _ENUM_KEYWORDS:
        return _clean_enum_values(raw_values, table.name, diagnostics)
    if name in _ID_COLUMNS:
        return clean_ids(raw_values, diagnostics, name in table.required)
    if name in _FREE_TEXT_COLUMNS:
        text = strings.clean_text(raw_values, diagnostics.context.escapes_html)
        diagnostics.add_note(
            text.str.contains("\ufffd", literal=True),
            f"{name} values with a replacement character (\ufffd), kept",
        )
        return text
    if name in _CATEGORICAL_COLUMNS:
        categories = strings.clean_categories(raw_values, diagnostics)
        is_too_long = categories.str.len_bytes() > MAX_KEY_BYTES
        diagnostics.reject_rows(is_too_long, f"{name} is longer than {MAX_KEY_BYTES} bytes")
        return categories
    if name == "value_times":
        return trim_strings(raw_values).str.extract(_VALUE_TIMES_PATTERN, 0)
    return trim_strings(raw_values)


def _clean_enum_values(
    raw_values: pl.Series, table_name: str, diagnostics: CleaningDiagnostics
) -> pl.Series:
    keywords = _ENUM_KEYWORDS[table_name, raw_values.name]
    values, is_unrecognised = strings.map_keywords(raw_values, keywords)
    choices = ", ".join(dict.fromkeys(keywords.values()))
    if table_name == "posts":
        diagnostics.note_invalid_values(is_unrecognised, raw_values, f"none of {choices}")
    else:  # a null would get the default, and so become a seed or a person's verdict
        diagnostics.reject_rows(is_unrecognised, f"{raw_values.name} is none of {choices}")
    return values


def _clean_lists(raw_values: pl.Series) -> pl.Series:
    name = raw_values.name
    lists = strings.parse_lists(raw_values, _LIST_SEPARATORS[name])
    if name in ("links", "hashtags"):
        return lists  # `validate_posts` cleans these, and distinguishes an empty list from null
    if name == "media_titles":  # parallel to `media`, so an empty title keeps its index
        return strings.clean_items(lists, lambda titles: titles.fill_null(""), deduplicate=False)
    return strings.clean_items(lists, _clean_keys, deduplicate=name != "media")


def _clean_keys(items: pl.Series) -> pl.Series:
    items = trim_strings(items)
    return keep_where(items.str.len_bytes() <= MAX_KEY_BYTES, items)
