"""The exceptions that graphsec raises on purpose.

A message gives the cause, then the remedy, in terms of the Python API: `limit`, `overwrite=True`
and `Graph.train`, each in backticks. `graphsec.cli.messages` rewrites these for the command line.
"""

import reprlib


class GraphsecError(Exception):
    """The base class of all expected failures."""


class InputError(GraphsecError, ValueError):
    """A file, an option or a query is invalid."""


class OptionError(InputError):
    """The option `name` has a `value` of the wrong type, or outside its range."""

    def __init__(self, name: str, expected: str, value: object) -> None:
        super().__init__(name, expected, value)
        self.name, self.expected, self.value = name, expected, value

    def __str__(self) -> str:
        return f"`{self.name}` must be {self.expected}, got {reprlib.repr(self.value)}."


class ServerError(GraphsecError):
    """Neo4j cannot be downloaded, started, reached or used."""
