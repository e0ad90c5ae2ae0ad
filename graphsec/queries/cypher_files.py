"""Read a Cypher file by its query name, which is its path below `cypher/` without the suffix."""

from functools import cache
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
# The directory is inside the package in a wheel, and beside it in a checkout.
CYPHER_DIRECTORY = (
    _PACKAGE_DIRECTORY / "cypher"
    if (_PACKAGE_DIRECTORY / "cypher").is_dir()
    else _PACKAGE_DIRECTORY.parent / "cypher"
)


@cache
def read_query(name: str) -> str:
    return (CYPHER_DIRECTORY / f"{name}.cypher").read_text(encoding="utf-8")


def list_queries(directory_name: str) -> list[str]:
    paths = (CYPHER_DIRECTORY / directory_name).glob("*.cypher")
    return sorted(f"{directory_name}/{path.stem}" for path in paths)
