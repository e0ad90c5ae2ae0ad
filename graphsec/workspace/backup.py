"""Back up and restore a workspace as one zip file: a database dump, and the workspace's files."""

import json
import shutil
import zipfile
from contextlib import ExitStack
from pathlib import Path

from graphsec import __version__, progress
from graphsec.errors import InputError, ServerError
from graphsec.options.workspace import BackupOptions
from graphsec.server import jvm
from graphsec.store import Store, migrations
from graphsec.utils.files import write_atomically
from graphsec.workspace.lifecycle import get_local_server

MANIFEST_FILE = "graphsec-backup.json"
DUMP_FILE = "neo4j.dump"
FILES_DIRECTORY = "workspace"
# The entries that graphsec creates in a workspace, apart from neo4j/. Any others are the user's.
MANAGED_ENTRIES = ("models", "rejected", "collected", "security_words.txt", "pseudonyms.key")


def create_backup(store: Store, options: BackupOptions) -> None:
    """Write a backup. A running server is restarted: Neo4j Community dumps only offline."""
    server = get_local_server(store, "backup")
    if not server.has_database:
        raise InputError(f"The workspace {server.workspace} has no database to back up.")
    if options.file.exists() and not options.overwrite:
        raise InputError(f"{options.file} exists; choose another file, or pass `overwrite=True`.")
    was_running = server.find_process() is not None
    with (
        write_atomically(options.file, is_private=True) as archive_path,
        ExitStack() as stack,
        progress.show_progress("Backing up"),
    ):
        # Acquiring the writer lock waits for other writers, and starts a crashed server so that it
        # recovers. It is released before `stop`, which would wait 70 s for its transaction.
        with store.writer_lock:
            stack.enter_context(server.acquire_lock())
            manifest = {"graphsec": __version__, "schema": migrations.read_version(store)}
            server.request_stop()
        server.stop()
        dump_directory = Path(f"{archive_path}.dump").resolve()
        dump_directory.mkdir()
        jvm.run_admin(server.home, "database", "dump", "neo4j", f"--to-path={dump_directory}")
        with zipfile.ZipFile(archive_path, "w", strict_timestamps=False) as archive:
            archive.writestr(MANIFEST_FILE, json.dumps(manifest))
            archive.write(dump_directory / DUMP_FILE, DUMP_FILE)
            for path in _list_managed_files(server.workspace):
                archive.write(path, FILES_DIRECTORY / path.relative_to(server.workspace))
    store.close()
    if was_running:
        server.start()


def restore_backup(store: Store, options: BackupOptions) -> None:
    """Restore a backup through a staging directory, so that a damaged file changes nothing."""
    server = get_local_server(store, "restore")
    with server.acquire_lock():
        if (server.has_database or _list_managed_files(server.workspace)) and not options.overwrite:
            raise InputError(
                f"The workspace {server.workspace} is not empty; restore into a new one, or pass "
                "`overwrite=True` to replace its contents."
            )
        with server.create_staging_home() as staging_home, progress.show_progress("Restoring"):
            contents = staging_home / "backup"
            _extract_backup(options.file, contents)
            jvm.run_admin(staging_home, "database", "load", "neo4j", f"--from-path={contents}")
            store.close()
            server.replace_database(staging_home)
            for name in MANAGED_ENTRIES:
                _replace_entry(server.workspace / name, contents / FILES_DIRECTORY / name)


def _list_managed_files(workspace: Path) -> list[Path]:
    # Unlike `iter_files`, this includes hidden files.
    entries = [workspace / name for name in MANAGED_ENTRIES]
    paths = (path for entry in entries for path in [entry, *sorted(entry.rglob("*"))])
    return [path for path in paths if path.is_file()]


def _replace_entry(destination: Path, source: Path) -> None:
    """Delete `destination`, and move `source` there if it exists."""
    if destination.is_dir():
        shutil.rmtree(destination)
    destination.unlink(missing_ok=True)
    if source.exists():
        source.chmod(0o700 if source.is_dir() else 0o600)  # zipfile does not restore modes
        source.rename(destination)


def _extract_backup(path: Path, directory: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST_FILE))
            if manifest["schema"] > len(migrations.MIGRATIONS):
                raise ServerError(
                    f"{path} was written by graphsec {manifest['graphsec']}, which is newer than "
                    f"this version, {__version__}; upgrade graphsec."
                )
            archive.extractall(directory)
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{path} is not a graphsec backup, or is damaged.") from error
