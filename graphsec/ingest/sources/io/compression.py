"""Decompression. The codec is identified by its signature, because file suffixes are unreliable."""

import re
from collections.abc import Callable
from compression import bz2, lzma, zlib, zstd
from functools import partial
from typing import IO, Any

from isal import igzip, isal_zlib

DECOMPRESSION_ERRORS = (EOFError, isal_zlib.error, lzma.LZMAError, zlib.error, zstd.ZstdError)

_MAX_SIGNATURE_BYTES = 10
_OPENERS_BY_SIGNATURE: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": igzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    # Reddit dumps require a 2 GiB window.
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": partial(
        zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}


def decompress_stream(stream: IO[bytes]) -> IO[bytes]:
    """Return a decompressing reader of `stream`, or `stream` itself if it is not compressed."""
    signature = stream.read(_MAX_SIGNATURE_BYTES)
    stream.seek(0)
    for pattern, open_stream in _OPENERS_BY_SIGNATURE.items():
        if re.match(pattern, signature):
            return open_stream(stream)
    return stream
