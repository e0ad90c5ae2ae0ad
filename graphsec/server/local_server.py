"""A workspace's Neo4j: one process on loopback, which outlives the command that started it."""

import json
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from graphsec import progress
from graphsec.errors import ServerError
from graphsec.server import browser, class_archive, config, jvm, processes
from graphsec.utils.files import write_atomically

USERNAME = "neo4j"
MAIN_CLASS = "org.neo4j.server.Neo4jCommunity"
BOLT_READY_MESSAGE = "Bolt enabled on"
BROWSER_READY_MESSAGE = "Started."
TIMEOUT_SECONDS = 600  # crash recovery and the final checkpoint take longer on a large graph
POLL_INTERVAL_SECONDS = 0.05
MIN_FREE_BYTES = 10_000_000


class LocalServer:
    """The server whose Neo4j home directory is `<workspace>/neo4j`."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self.home = workspace / "neo4j"
        self.password_file = self.home / "password"
        self._ports_file = self.home / "ports.json"
        self._log_file = self.home / "console.log"
        self._arguments = (
            f"--home-dir={self.home}",
            f"--config-dir={self.home / 'conf'}",
            "--console-mode",
        )
        self._file_lock = FileLock(self.home / "server.lock")

    @property
    def password(self) -> str:
        return self.password_file.read_text().strip()

    @property
    def ports(self) -> dict[str, int]:
        return json.loads(self._ports_file.read_text())

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.ports['bolt']}"

    @property
    def has_database(self) -> bool:
        return (self.home / "data" / "databases").exists()

    def get_connection_details(self) -> dict[str, str]:
        """Return the Browser URL, the Bolt URI, the user name and the path of the password file."""
        ports = self.ports
        login_uri = f"bolt://{USERNAME}@localhost:{ports['bolt']}"
        return {
            "browser": f"http://localhost:{ports['http']}/browser/?dbms={login_uri}",
            "uri": self.uri,
            "username": USERNAME,
            "password_file": str(self.password_file),
        }

    def find_process(self) -> psutil.Process | None:
        """Find the running server by its arguments, since a saved process id could be stale.

        The main class is not matched: a server started by an earlier release has another one.
        """
        return processes.find_process(*self._arguments)

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Prevent other commands from starting or stopping this server. The lock is re-entrant."""
        self.workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.home.mkdir(mode=0o700, exist_ok=True)
        try:
            self._file_lock.acquire(timeout=1)
        except Timeout:
            progress.log_message("Waiting for another command that is preparing this workspace.")
            self._file_lock.acquire()
        try:
            yield
        finally:
            self._file_lock.release()

    def start(self, wait_for_browser: bool = False) -> None:
        """Start the server unless it is running, and wait until it accepts queries.

        Browser is served a second or two later; `wait_for_browser` waits for that too.
        """
        ready_message = BROWSER_READY_MESSAGE if wait_for_browser else BOLT_READY_MESSAGE
        with self.acquire_lock():
            if process := self.find_process():
                self._wait_for_message(ready_message, process)
                return
            if self._is_disk_full():
                raise ServerError(
                    f"The disk of {self.workspace} is full; free some space, and try again."
                )
            self._write_configuration()
            if not (self.home / "data" / "databases" / "system").exists():
                arguments = "dbms", "set-initial-password", self.password
                jvm.run_admin(self.home, *arguments, is_short_lived=True)
            with progress.show_progress("Starting Neo4j"):
                self._wait_for_message(ready_message, self._launch_process())
        progress.log_message(
            "Started Neo4j. It stays running until you run `Graph.stop` on the workspace "
            f"{self.workspace}."
        )

    def request_stop(self) -> None:
        """Signal the server to shut down, without waiting for it."""
        if process := self.find_process():
            with suppress(psutil.NoSuchProcess):
                process.terminate()

    def stop(self) -> bool:
        """Stop the server cleanly, and return whether it was running."""
        if not self.home.exists():
            return False
        with self.acquire_lock():
            process = self.find_process()
            if process is None:
                return False
            self.request_stop()
            deadline = time.monotonic() + TIMEOUT_SECONDS
            is_killed = False
            while processes.is_alive(process):
                if self._is_disk_full():  # Neo4j would retry its final checkpoint indefinitely
                    is_killed = True
                    processes.kill_process(process)  # the next start recovers committed data
                if time.monotonic() > deadline:
                    raise ServerError(
                        f"Neo4j did not stop within {TIMEOUT_SECONDS} s; see {self._log_file}."
                    )
                time.sleep(POLL_INTERVAL_SECONDS)
            if not is_killed:
                class_archive.save_recording(self.home)
            return True

    @contextmanager
    def create_staging_home(self) -> Iterator[Path]:
        """Yield a temporary Neo4j home for building a database. Call it inside `acquire_lock`."""
        staging_home = self.home / "scratch"
        # A killed command may have left the directory, and an importer that still writes to it.
        while orphan := processes.find_process(jvm.get_admin_marker(staging_home)):
            processes.kill_process(orphan)
        shutil.rmtree(staging_home, ignore_errors=True)
        config.write_settings(staging_home, config.TRANSACTION_LOG_SETTINGS)
        try:
            yield staging_home
        finally:
            shutil.rmtree(staging_home, ignore_errors=True)

    def replace_database(self, staging_home: Path) -> None:
        """Stop the server, and replace its data directory with that of `staging_home`."""
        self.stop()
        if (data_directory := self.home / "data").exists():
            data_directory.rename(staging_home / "replaced")
        (staging_home / "data").rename(data_directory)

    def _is_disk_full(self) -> bool:
        return shutil.disk_usage(self.home).free < MIN_FREE_BYTES

    def _write_configuration(self) -> None:
        (self.home / "web").mkdir(exist_ok=True)  # Neo4j serves Browser only if web/ exists
        if not self.password_file.exists():
            _write_private_file(self.password_file, secrets.token_hex(16))
        previous_ports = self.ports if self._ports_file.exists() else {"bolt": 0, "http": 0}
        ports = _find_free_ports(previous_ports)
        _write_private_file(self._ports_file, json.dumps(ports))
        settings = config.build_settings(ports["bolt"], ports["http"])
        config.write_settings(self.home, settings | browser.get_settings(ports["http"]))

    def _launch_process(self) -> psutil.Process:
        with self._log_file.open("wb") as log:
            return psutil.Popen(
                [*jvm.build_command(is_server=True), MAIN_CLASS, *self._arguments],
                cwd=self.home,
                env=jvm.build_environment(self.home),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so that Ctrl-C in this terminal does not signal it
            )

    def _wait_for_message(self, message: str, process: psutil.Process) -> None:
        # Polling the port instead could send the password to another process that listens on it.
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while message not in (log := self._log_file.read_text(errors="replace")):
            if not processes.is_alive(process) or time.monotonic() > deadline:
                cause = jvm.find_root_cause(log)
                raise ServerError(f"Neo4j did not start ({cause}); see {self._log_file}.")
            time.sleep(POLL_INTERVAL_SECONDS)


def _find_free_ports(preferred_ports: dict[str, int]) -> dict[str, int]:
    """Return each preferred port if it is free, so that URLs stay valid, or else any free port."""
    ports = {}
    with ExitStack() as sockets:
        for name, port in preferred_ports.items():
            try:
                listener = socket.create_server(("127.0.0.1", port))
            except OSError:
                listener = socket.create_server(("127.0.0.1", 0))
            ports[name] = sockets.enter_context(listener).getsockname()[1]
    return ports


def _write_private_file(path: Path, text: str) -> None:
    with write_atomically(path, is_private=True) as temporary_path:
        temporary_path.write_text(text)
