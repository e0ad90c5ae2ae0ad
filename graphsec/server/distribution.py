"""Download the pinned Neo4j, verify it, and store it in a cache that all workspaces share.

Neo4j is GPL, so graphsec downloads it at run time and runs it only as a separate process.
"""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from platformdirs import user_cache_path

from graphsec import progress
from graphsec.errors import ServerError

if TYPE_CHECKING:
    import httpx

ARTIFACTS_FILE = Path(__file__).with_name("artifacts.txt")
BROWSER_JAR = "browser.jar"


@dataclass(frozen=True)
class Artifact:
    """A jar, by its Maven coordinate `group:name:version[:classifier]`."""

    coordinate: str
    sha256: str

    @property
    def repository_path(self) -> str:
        group, name, version, *classifier = self.coordinate.split(":")
        jar_name = "-".join([name, version, *classifier]) + ".jar"
        return "/".join([*group.split("."), name, version, jar_name])

    @property
    def file_name(self) -> str:
        return self.coordinate.replace(":", "_") + ".jar"

    def matches_checksum(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def read_pinned_artifacts(path: Path = ARTIFACTS_FILE) -> list[Artifact]:
    """Read the artifacts in `path`, which has a coordinate and a SHA-256 on each line."""
    lines = path.read_text().splitlines()
    return [Artifact(*line.split()) for line in lines if not line.startswith("#")]


def ensure_installed() -> Path:
    """Return the directory that contains `lib/` and `BROWSER_JAR`, downloading it on first use."""
    cache = Path(os.environ.get("GRAPHSEC_CACHE") or user_cache_path("graphsec")).resolve()
    directory = cache / f"neo4j-{hashlib.sha256(ARTIFACTS_FILE.read_bytes()).hexdigest()[:12]}"
    if not directory.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "download.lock"):
            if not directory.exists():
                _install_distribution(directory)
    return directory


def _install_distribution(directory: Path) -> None:
    # Unlike that of `write_atomically`, this staging directory survives a failure, so that the
    # next attempt resumes the download.
    staging_directory = directory.with_suffix(".partial")
    (staging_directory / "lib").mkdir(parents=True, exist_ok=True)
    progress.log_message("Downloading Neo4j, once for all workspaces (about 170 MB).")
    download_artifacts(read_pinned_artifacts(), staging_directory / "lib")
    next(staging_directory.glob("lib/*neo4j-browser*")).replace(staging_directory / BROWSER_JAR)
    staging_directory.rename(directory)


def download_artifacts(artifacts: list[Artifact], directory: Path) -> None:
    """Download each of `artifacts` that is absent from `directory` or has a wrong checksum."""
    import httpx
    from jgo import MAVEN_CENTRAL_URL

    repository_url = os.environ.get("GRAPHSEC_MAVEN_URL") or MAVEN_CENTRAL_URL
    with (
        httpx.Client(base_url=repository_url, follow_redirects=True, timeout=60) as client,
        ThreadPoolExecutor(8) as pool,
        progress.show_progress("Downloading", len(artifacts)) as advance_progress,
    ):
        try:
            for _ in pool.map(lambda jar: _download_artifact(client, jar, directory), artifacts):
                advance_progress(1)
        except httpx.HTTPError as error:
            cause = str(error).partition("\n")[0]
            raise ServerError(
                f"Neo4j could not be downloaded ({cause}); check the connection, or set "
                "GRAPHSEC_MAVEN_URL to a Maven mirror."
            ) from error


def _download_artifact(client: httpx.Client, artifact: Artifact, directory: Path) -> None:
    import httpx
    import tenacity

    path = directory / artifact.file_name
    if path.exists() and artifact.matches_checksum(path.read_bytes()):
        return
    call_with_retries = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(httpx.TransportError),
        stop=tenacity.stop_after_attempt(3),
        wait=tenacity.wait_exponential(0.2),
        reraise=True,
    )
    content = call_with_retries(client.get, artifact.repository_path).raise_for_status().content
    if not artifact.matches_checksum(content):
        raise ServerError(
            f"The download of {artifact.coordinate} does not match its checksum, so it was "
            "discarded; try again, or set GRAPHSEC_MAVEN_URL to another mirror."
        )
    path.write_bytes(content)
