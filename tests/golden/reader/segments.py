"""Codecs and segments."""

import lz4.block
import zstandard

from .cursor import Cursor
from .errors import RefusedError, require


def _lz4(stored: bytes, size: int) -> bytes:
    try:
        return bytes(lz4.block.decompress(stored, uncompressed_size=size))
    except lz4.block.LZ4BlockError as error:
        raise RefusedError("corrupt", "an LZ4 segment decodes") from error


def _zstd(stored: bytes, _size: int) -> bytes:
    require(stored.startswith(b"\x28\xb5\x2f\xfd"), "a zstd segment is an ordinary frame")
    decoder = zstandard.ZstdDecompressor().decompressobj()
    try:
        decoded = bytes(decoder.decompress(stored))
    except zstandard.ZstdError as error:
        raise RefusedError("corrupt", "a zstd segment decodes") from error
    require(decoder.eof and not decoder.unused_data, "a zstd segment is exactly one frame")
    return decoded


def decompress(stored: bytes, codec: int, decoded_size: int) -> bytes:
    if codec == 0:
        return stored
    segments = Cursor(stored)
    body = b""
    while segments.left():
        size, stored_size = segments.varint(), segments.varint()
        require(size >= 1, "a segment is not empty")
        require(stored_size <= size, "a segment's stored size is at most its size")
        require(len(body) + size <= decoded_size + decoded_size // 4 + 256, "the segments' sizes are in bounds")
        segment = segments.take(stored_size or size)
        if stored_size:
            segment = (_lz4 if codec == 1 else _zstd)(segment, size)
        require(len(segment) == size, "a segment gives its size")
        body += segment
    return body
