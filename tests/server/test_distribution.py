"""Download and verify artifacts from a local Maven mirror."""

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graphsec import ServerError
from graphsec.server.distribution import Artifact, download_artifacts

JAR = Artifact("org.example:thing:1.0:linux", hashlib.sha256(b"complete").hexdigest())


@pytest.fixture
def mirror_file(tmp_path, monkeypatch):
    """The file that a local mirror serves for `JAR`."""
    file = tmp_path / "mirror/org/example/thing/1.0/thing-1.0-linux.jar"
    file.parent.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("GRAPHSEC_MAVEN_URL", f"http://127.0.0.1:{mirror.server_port}")
        yield file
        mirror.shutdown()


def test_corrupt_download_is_discarded_and_truncated_file_is_replaced(mirror_file, tmp_path):
    jar = tmp_path / JAR.file_name
    mirror_file.write_bytes(b"tampered")
    with pytest.raises(ServerError, match="checksum"):
        download_artifacts([JAR], tmp_path)
    assert not jar.exists()

    mirror_file.write_bytes(b"complete")
    jar.write_bytes(b"comp")
    download_artifacts([JAR], tmp_path)
    assert jar.read_bytes() == b"complete"


def test_missing_artifact_error_names_status_and_mirror_variable(mirror_file, tmp_path):
    with pytest.raises(ServerError, match=r"404.*GRAPHSEC_MAVEN_URL"):
        download_artifacts([JAR], tmp_path)
