"""Convert the values of query parameters. An id stays a string, even if it looks numeric."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from graphsec.errors import OptionError
from graphsec.options.base import parse_option
from graphsec.queries import catalog
from graphsec.store import lookup
from graphsec.store.client import Store

ID_PROPERTY_PATTERN = r"\b(?:id|uid|author|parent|quotes|handle)"
NUMERIC_ID_PATTERN = r"-?\d{16,}(?:e\d+)?|\d+e\d+"  # more probably an id than a number


def convert_parameter(store: Store, parameter: catalog.Parameter, value: Any) -> Any:
    """Return `value` as the type that a named query declares, or the default if it is None."""
    if value is None:
        return parameter.default
    match parameter.type:
        case "post":
            return lookup.resolve_post(store, value).uid
        case "account":
            return lookup.resolve_account(store, value).uid
        case "time":
            return parse_option(parameter.name, value, datetime)
        case "count":
            if not re.fullmatch(r"[0-9]{1,18}", str(value)):
                raise OptionError(parameter.name, "a non-negative integer", value)
            return int(value)
        case "number":
            try:
                return float(value)
            except TypeError, ValueError:
                raise OptionError(parameter.name, "a number", value) from None
    return str(value)


def parse_parameter_strings(query: str, raw_values: Mapping[str, str]) -> dict[str, Any]:
    """Parse each of `raw_values` as JSON if it is valid JSON, and else keep the string.

    The values for a named query are unchanged, because `convert_parameter` knows their types.
    """
    if catalog.is_query_name(query):
        return dict(raw_values)
    return {
        name: _parse_value(raw_value, is_id=_is_compared_with_id(query, name))
        for name, raw_value in raw_values.items()
    }


def _is_compared_with_id(cypher: str, parameter_name: str) -> bool:
    parameter_pattern = rf"\${re.escape(parameter_name)}\b"
    comparison_pattern = (
        rf"{ID_PROPERTY_PATTERN}\s*(?:=|<>|:|IN|STARTS WITH)\s*{parameter_pattern}"
        rf"|{parameter_pattern}\s*(?:=|<>)\s*\w+\.{ID_PROPERTY_PATTERN}\b"
    )
    return re.search(comparison_pattern, cypher, re.IGNORECASE) is not None


def _parse_value(raw_value: str, is_id: bool) -> Any:
    def parse_number(digits: str) -> Any:
        return digits if is_id or re.fullmatch(NUMERIC_ID_PATTERN, digits) else json.loads(digits)

    try:
        return json.loads(
            raw_value, parse_int=parse_number, parse_float=parse_number, parse_constant=str
        )
    except ValueError:
        return raw_value
