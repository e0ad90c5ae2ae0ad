"""One file system interface for the local disk, zip archives and tar archives."""

import os
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, Protocol

from graphsec.errors import InputError
from graphsec.ingest.sources.io import limits
from graphsec.ingest.sources.io.errors import CORRUPTION_ERRORS
from graphsec.utils.files import is_hidden

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_ZIP_ENCRYPTED_FLAG = 0x1


class FileSystem(Protocol):
    def open_file(self, path: PurePath) -> IO[bytes]:
        """Open `path` for binary reading."""

    def get_size(self, path: PurePath) -> int | None:
        """Return the stored size of `path` in bytes, or None if it is not a file."""


class LocalFileSystem:
    def open_file(self, path: PurePath) -> IO[bytes]:
        return Path(path).open("rb")

    def get_size(self, path: PurePath) -> int | None:
        return Path(path).stat().st_size if Path(path).is_file() else None


class _ArchiveFileSystem:
    """An archive, whose path is the parent directory of its members' paths."""

    def __init__(self, member_sizes: dict[PurePath, int]) -> None:
        self.member_sizes = dict(sorted(member_sizes.items()))

    def get_size(self, path: PurePath) -> int | None:
        return self.member_sizes.get(path)


class _ZipFileSystem(_ArchiveFileSystem):
    def __init__(self, root: Path, archive: zipfile.ZipFile) -> None:
        members = [member for member in archive.infolist() if not member.is_dir()]
        uncompressed_size = sum(member.file_size for member in members)
        if limits.exceeds_compression_ratio(root.stat().st_size, uncompressed_size):
            raise InputError(f"{root}: {limits.COMPRESSION_RATIO_MESSAGE}.")
        if any(member.flag_bits & _ZIP_ENCRYPTED_FLAG for member in members):
            raise InputError(f"{root} is protected by a password; extract it first.")
        self._archive = archive
        self._members = {_join_member_path(root, member.filename): member for member in members}
        super().__init__({path: member.compress_size for path, member in self._members.items()})

    def open_file(self, path: PurePath) -> IO[bytes]:
        return self._archive.open(self._members[path])


class _TarFileSystem(_ArchiveFileSystem):
    """A compressed tar has no random access, so members are extracted, named by their index."""

    def __init__(self, root: Path, archive: tarfile.TarFile, temporary_directory: Path) -> None:
        self._extracted_paths: dict[PurePath, Path] = {}
        compressed_size, uncompressed_size = root.stat().st_size, 0
        for index, member in enumerate(archive):
            uncompressed_size += member.size
            if limits.exceeds_compression_ratio(compressed_size, uncompressed_size):
                raise InputError(f"{root}: {limits.COMPRESSION_RATIO_MESSAGE}.")
            if member.isfile():
                target = temporary_directory / str(index)
                self._extracted_paths[_join_member_path(root, member.name)] = target
                archive.extract(member.replace(name=target.name), target.parent, filter="data")
        super().__init__(
            {path: target.stat().st_size for path, target in self._extracted_paths.items()}
        )

    def open_file(self, path: PurePath) -> IO[bytes]:
        return self._extracted_paths[path].open("rb")


@dataclass(frozen=True)
class FileEntry:
    """A file in a file system."""

    file_system: FileSystem
    path: PurePath

    def __str__(self) -> str:
        # A path that is not valid UTF-8 must still be printable and storable.
        return os.fsencode(self.path).decode(errors="replace")


def is_archive(path: PurePath) -> bool:
    return path.name.lower().endswith(_ARCHIVE_SUFFIXES)


def iter_entries(paths: Iterable[Path]) -> Iterator[FileEntry]:
    """Yield an entry for each of `paths`, replacing an archive by its non-hidden members."""
    local_file_system = LocalFileSystem()
    for path in paths:
        if not is_archive(path):
            yield FileEntry(local_file_system, path)
            continue
        with _open_archive(path) as archive:
            for member_path in archive.member_sizes:
                if not any(map(is_hidden, member_path.parts[len(path.parts) :])):
                    yield FileEntry(archive, member_path)


@contextmanager
def _open_archive(path: Path) -> Iterator[_ZipFileSystem | _TarFileSystem]:
    with ExitStack() as stack:
        archive: _ZipFileSystem | _TarFileSystem
        try:
            if path.suffix.lower() == ".zip":
                archive = _ZipFileSystem(path, stack.enter_context(zipfile.ZipFile(path)))
            else:
                directory = Path(stack.enter_context(TemporaryDirectory(prefix="graphsec-")))
                archive = _TarFileSystem(path, stack.enter_context(tarfile.open(path)), directory)
        except CORRUPTION_ERRORS as error:
            cause = str(error).partition("\n")[0].rstrip(":")
            raise InputError(f"{path} cannot be opened as an archive: {cause}.") from error
        yield archive


def _join_member_path(root: PurePath, member_name: str) -> PurePath:
    """Return `root / member_name` without `..` components, so that it stays below `root`."""
    parts = member_name.replace("\\", "/").split("/")
    return root.joinpath(*(part for part in parts if part != ".."))
