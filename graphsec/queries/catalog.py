"""The named queries in `cypher/explore/`, each described by its header comment:

    // The question that it answers?
    // Any further lines explain the result.
    // Section: Trees
    // $limit (count, default 25): the description of the parameter

Browser renders a column named `drawn` as a graph. Tables omit that column.
"""

import difflib
import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from graphsec.errors import InputError
from graphsec.queries import cypher_files

SECTIONS = ("Overview", "Identities", "Trees", "Locations", "Labels", "Campaigns")
GRAPH_COLUMN = "drawn"

_SECTION_PREFIX = "Section: "
_PARAMETER_PATTERN = re.compile(
    r"\$(\w+) \((text|count|number|time|post|account), default (.+?)\): (.+)"
)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    default: Any
    description: str


@dataclass(frozen=True)
class NamedQuery:
    name: str
    section: str
    question: str
    description: str
    parameters: dict[str, Parameter]
    text: str
    body: str  # `text` without the header comment

    @property
    def returns_graph(self) -> bool:
        return f" AS {GRAPH_COLUMN}" in self.body

    @property
    def body_with_defaults(self) -> str:
        """The body with each parameter replaced by its default, so that it runs as it is."""
        return re.sub(
            r"\$(\w+)", lambda match: json.dumps(self.parameters[match[1]].default), self.body
        )


def is_query_name(query: str) -> bool:
    """Return whether `query` is a single word, which is never valid Cypher."""
    return re.fullmatch(r"[\w-]+", query) is not None


def get_query(name: str) -> NamedQuery:
    """Return the query called `name`, ignoring case and treating "_" as "-"."""
    queries = {
        query.name: query for section in get_queries_by_section().values() for query in section
    }
    if query := queries.get(name.lower().replace("_", "-")):
        return query
    closest = difflib.get_close_matches(name.lower(), queries, n=1)
    hint = f"did you mean {closest[0]}?" if closest else f"the names are {', '.join(queries)}."
    raise InputError(f"No query is named {name}; {hint}")


@cache
def get_queries_by_section() -> dict[str, list[NamedQuery]]:
    """Return all queries. In each section, those that return a graph come first."""
    queries = sorted(
        map(_parse_query, cypher_files.list_queries("explore")),
        key=lambda query: not query.returns_graph,
    )
    return {name: [query for query in queries if query.section == name] for name in SECTIONS}


def _parse_query(path: str) -> NamedQuery:
    text = cypher_files.read_query(path)
    header = re.findall(r"^(?://.*\n)*", text)[0]
    question, *lines = (line.removeprefix("//").strip() for line in header.splitlines())
    section_index = next(i for i, line in enumerate(lines) if line.startswith(_SECTION_PREFIX))
    parameters = {
        name: Parameter(name, type_name, json.loads(default), description)
        for name, type_name, default, description in _PARAMETER_PATTERN.findall(header)
    }
    return NamedQuery(
        name=path.removeprefix("explore/").replace("_", "-"),
        section=lines[section_index].removeprefix(_SECTION_PREFIX),
        question=question,
        description=" ".join(lines[:section_index]),
        parameters=parameters,
        text=text,
        body=text.removeprefix(header).strip(),
    )
