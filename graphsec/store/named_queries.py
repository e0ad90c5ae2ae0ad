"""Run a query by its name in the catalogue or by its text, and list the catalogue."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from graphsec.errors import InputError
from graphsec.queries import catalog
from graphsec.store.client import Store
from graphsec.store.query_parameters import convert_parameter
from graphsec.store.user_queries import run_user_query


def run_query(store: Store, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    """Run `query`, which is Cypher or the name of a query."""
    rows = run_user_query(store, *prepare_query(store, query, parameters))
    if catalog.is_query_name(query):
        return rows.drop(columns=catalog.GRAPH_COLUMN, errors="ignore")
    return rows


def prepare_query(
    store: Store, query: str, parameters: Mapping[str, Any] | None
) -> tuple[str, dict[str, Any]]:
    """Return the Cypher and its parameters. A named query's are validated, and get defaults."""
    values = dict(parameters or {})
    if not catalog.is_query_name(query):
        return query, values
    named_query = catalog.get_query(query)
    for name in values:
        if name not in named_query.parameters:
            valid_names = ", ".join(named_query.parameters) or "none"
            raise InputError(f"{named_query.name} has no parameter {name}; it takes {valid_names}.")
    return named_query.text, {
        name: convert_parameter(store, parameter, values.get(name))
        for name, parameter in named_query.parameters.items()
    }


def list_named_queries() -> pd.DataFrame:
    """Return each named query's section, name, question and default parameters."""
    return pd.DataFrame(
        {
            "section": section,
            "name": query.name,
            "question": query.question,
            "parameters": {name: parameter.default for name, parameter in query.parameters.items()},
        }
        for section, queries in catalog.get_queries_by_section().items()
        for query in queries
    )
