"""Rewrite the API names in a message as the commands and flags that a CLI user types."""

import re
from collections.abc import Mapping
from typing import Any

from graphsec.graph import Graph

_API_NAME = re.compile(r"`(Graph\.)?([a-z][a-z_]*)(?:=([^`]+))?`")


def get_cli_names(command: Any) -> dict[str, str]:
    """Map each parameter of a Typer command to its long flag, or to its argument's placeholder."""
    cli_names = {}
    for parameter in command.params:
        flags = [flag for flag in parameter.opts if flag.startswith("--")]
        cli_names[parameter.name] = flags[0] if flags else parameter.name.upper()
        if flags and parameter.secondary_opts:
            cli_names[f"{parameter.name}=False"] = parameter.secondary_opts[0]
    return cli_names


def translate_message(message: str, cli_names: Mapping[str, str]) -> str:
    """Replace `name`, `name=value` and `Graph.method`. Other text in backticks is unchanged."""

    def replace_name(match: re.Match[str]) -> str:
        is_method, name, value = match.groups()
        if is_method:
            return f"`graphsec {name.replace('_', '-')}`" if hasattr(Graph, name) else match[0]
        if name not in cli_names:
            return match[0]
        if value in (None, "True"):
            return cli_names[name]
        return cli_names.get(f"{name}={value}") or f"{cli_names[name]} {value.strip('\'"')}"

    return _API_NAME.sub(replace_name, message)
