"""Atomic writes and directory traversal."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from graphsec.errors import InputError

_HIDDEN_PREFIXES = (".", "~$", "__MACOSX")  # ~$ marks Excel's lock files


@contextmanager
def write_atomically(path: Path, *, is_private: bool = False) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block succeeds.

    The block may create a file there or, if `path` does not exist or is an empty directory, a
    directory. The temporary path has the name of `path`, in a private directory beside it, which
    can also hold the block's other temporary files. With `is_private`, the mode is 0600.
    """
    with TemporaryDirectory(dir=path.parent, prefix=".graphsec-") as directory:
        yield (temporary_path := Path(directory, path.name))
        if is_private:
            temporary_path.chmod(0o600)
        temporary_path.replace(path)


def iter_files(path: Path) -> Iterator[Path]:
    """Yield `path` if it is a file, or else every file below it that is not hidden, by name.

    Symbolic links are followed, and each directory is visited once.
    """
    visited: set[Path] = set()

    def visit_path(current: Path) -> Iterator[Path]:
        if current.is_file():
            yield current
        elif current.is_dir() and current.resolve() not in visited:
            visited.add(current.resolve())
            try:
                children = sorted(child for child in current.iterdir() if not is_hidden(child.name))
            except OSError as error:
                raise InputError(f"{current} cannot be read: {error.strerror}.") from error
            for child in children:
                yield from visit_path(child)

    return visit_path(path)


def is_hidden(name: str) -> bool:
    return name.startswith(_HIDDEN_PREFIXES)
