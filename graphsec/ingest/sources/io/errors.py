"""The errors of reading a file."""

import tarfile
import zipfile
from collections.abc import Callable
from typing import Any

from graphsec.errors import InputError
from graphsec.ingest.sources.io.compression import DECOMPRESSION_ERRORS

# Receives the line number, the reason and the bytes of a record that cannot be parsed.
type RejectCallback = Callable[[int, str, bytes], None]

# What the libraries raise for a corrupt archive, workbook or compressed file.
CORRUPTION_ERRORS: tuple[Any, ...] = (  # the stubs of isal declare its error as an instance
    OSError,
    NotImplementedError,  # a compression method or version that zipfile does not support
    UnicodeDecodeError,  # in a member's name
    tarfile.TarError,
    zipfile.BadZipFile,
    *DECOMPRESSION_ERRORS,
)


class UnreadableFileError(Exception):
    """The cause of a read failure. The caller adds the file and line, and raises `InputError`."""


def create_line_error(source: object, line_number: int, cause: object) -> InputError:
    return InputError(f"{source}, line {line_number}: {cause}.")
