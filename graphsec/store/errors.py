"""Translate the driver's exceptions into graphsec's."""

from collections.abc import Iterator
from contextlib import contextmanager

from neo4j import exceptions

from graphsec.errors import InputError, ServerError

# After these errors, Neo4j rejects all transactions until it is restarted.
STORAGE_ERROR_CODES = ("TransactionStartFailed", "TransactionCommitFailed", "TransactionLogError")


class ServerUnavailableError(ServerError):
    """The server is unreachable, or its database has stopped."""


@contextmanager
def translate_driver_errors() -> Iterator[None]:
    """Re-raise a driver exception as a `GraphsecError` with a one-line cause and remedy."""
    try:
        yield
    except exceptions.AuthError as error:
        raise ServerError(
            "Neo4j refused the login; check NEO4J_USERNAME and NEO4J_PASSWORD, or the "
            "workspace's password file."
        ) from error
    except (
        exceptions.ServiceUnavailable,
        exceptions.SessionExpired,
        exceptions.DatabaseUnavailable,
    ) as error:
        raise ServerUnavailableError(
            f"Neo4j cannot be reached ({_get_first_line(str(error))}); check that it is running, "
            "then try again."
        ) from error
    except exceptions.Neo4jError as error:
        code, message = error.code or "", _get_first_line(error.message or str(error))
        if code.startswith("Neo.ClientError.Statement"):
            raise InputError(f"Neo4j rejected the query: {message}") from error
        if code.endswith(STORAGE_ERROR_CODES):
            cause = message.partition(":")[0]  # the remainder describes the transaction
            raise ServerUnavailableError(
                f"Neo4j failed ({cause}); check that its disk has free space, then try again."
            ) from error
        raise ServerError(f"Neo4j failed: {message}") from error
    except exceptions.DriverError as error:
        raise ServerError(f"Neo4j cannot be used: {_get_first_line(str(error))}") from error


def _get_first_line(message: str) -> str:
    return message.partition("\n")[0].rstrip(":. ")
