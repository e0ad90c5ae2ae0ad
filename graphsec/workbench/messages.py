"""Rewrite the API names in a message as the fields and buttons that a workbench user sees."""

import re

_API_NAME = re.compile(r"`(Graph\.)?([a-z][a-z_]*)(?:=([^`]+))?`")

# The button or list that calls each `Graph` method, and its page.
_CONTROLS = {
    "load": ("Load", "Data"),
    "collect": ("Collect", "Data"),
    "link": ("Link two networks", "Identities"),
    "topics": ("Find topics", "Topics"),
    "list_topics": ("Topics", "Topics"),
    "behaviour": ("Cluster accounts", "Behaviour"),
    "list_clusters": ("Clusters", "Behaviour"),
    "coordination": ("Find groups", "Coordination"),
    "list_groups": ("Groups", "Coordination"),
    "train": ("Train", "Models"),
    "evaluate": ("Compare", "Models"),
    "annotate": ("Apply to the graph", "Models"),
}
# The label of the field that sets each `Graph` parameter.
_FIELD_LABELS = {
    "a": "First network",
    "b": "Second network",
    "budget": "Budget",
    "clusters": "Clusters",
    "count": "Number of topics",
    "event": "Event",
    "label": "Label",
    "labels": "Labels",
    "link": "A link",
    "method": "Method",
    "model": "Model",
    "near": "Geotag near",
    "network": "Network",
    "place": "Place",
    "post": "A post's id",
    "requests": "Requests",
    "search": "Keywords",
    "seeds": "Known pairs",
    "since": "Since",
    "table": "Table",
    "task": "Task",
    "timezone": "Time zone",
    "until": "Before",
    "window": "Within seconds",
    "words": "Words",
}


def translate_message(message: str) -> str:
    """Replace `name`, `name=value` and `Graph.method`, and mark those that have no UI control."""
    return _API_NAME.sub(_translate_name, message)


def _translate_name(match: re.Match[str]) -> str:
    is_method, name, value = match.groups()
    if is_method and name in _CONTROLS:
        label, page = _CONTROLS[name]
        return f"“{label}” on the {page} page"
    if is_method:
        return f"the {name.replace('_', '-')} command"
    suffix = "" if value in (None, "True") else f" = {value.strip('\'"')}"
    if name in _FIELD_LABELS:
        return f"“{_FIELD_LABELS[name]}”{suffix}"
    return f"the option “{name.replace('_', ' ')}”{suffix} (command line or Python only)"
