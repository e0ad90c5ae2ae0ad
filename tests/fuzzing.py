"""Mutation fuzzing of the files that tests write: a reader must yield rows or raise `InputError`.

Each file gets one seeded mutation, or N with `--fuzz-rounds N`.
"""

import random
import re
from contextlib import suppress

import pytest

from graphsec import InputError
from graphsec.ingest.sources import read_source

MAX_FILE_BYTES = 50_000
MAX_FILES_PER_TEST = 3
VALUE_PATTERN = re.compile(rb'"(?:[^"\\\n]|\\.)*"(?!\s*:)|\{[^{}]*\}|\[[^\[\]]*\]|[^,\s":{}\[\]]+')
EDGE_CASE_VALUES = [
    *(b"null", b"true", b"-1", b"1e999", b"9" * 30, b"0.5", b'""', b'" "', b"[]", b"{}"),
    *(b"[null]", b'[{"id": []}]', b'{"id": {}}', b'"\\ud83d"', b'"\\u0000"', b"\xff\xfe", b'"'),
    *(b'"9999-99-99"', b'"0001-01-01T00:00:00+14:00"', b'"https://["', b'"//@:"', b'"a:b"'),
]


def mutate_bytes(data, rng):
    """Replace a JSON or CSV value, truncate, delete or duplicate a range, or write a NUL."""
    start, end = sorted(rng.randrange(len(data) + 1) for _ in range(2))
    value_spans = [match.span() for match in VALUE_PATTERN.finditer(data)]
    if value_spans and rng.random() < 0.7:
        start, end = rng.choice(value_spans)
        return data[:start] + rng.choice(EDGE_CASE_VALUES) + data[end:]
    return rng.choice(
        [
            data[:end],
            data[:start] + data[end:],
            data[:end] + data[start:],
            data[:start] + b"\0" + data[start + 1 :],
        ]
    )


@pytest.fixture
def fuzz_written_files(request, tmp_path):
    """After the test, read mutated versions of a sample of the files in `tmp_path`."""
    yield
    rng = random.Random(request.node.name)
    paths = [path for path in sorted(tmp_path.rglob("*")) if path.is_file()]
    for path in rng.sample(paths, min(len(paths), MAX_FILES_PER_TEST)):
        if path.stat().st_size > MAX_FILE_BYTES:
            continue
        original = path.read_bytes()
        for _ in range(request.config.getoption("fuzz_rounds")):
            path.write_bytes(mutated := mutate_bytes(original, rng))
            try:
                with suppress(InputError):
                    list(read_source(path))
            except BaseException as error:
                error.add_note(f"Content of {path.name}: {mutated!r}")
                raise
        path.write_bytes(original)
