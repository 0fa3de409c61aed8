"""Puts chunks into a file, with right checksums whatever they hold."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, replace

import xxhash

from reader.cursor import uint, varint
from reader.frame import CONTINUED, MAGIC, SPARE, Type


@dataclass(frozen=True)
class Chunk:
    type: int
    payload: bytes
    section: int = 0
    codec: int = 0
    flags: int = 0
    rows: int = 0
    # Each of these is the payload's size unless it is given.
    decoded: int | None = None
    stored: int | None = None
    padding: bytes = b"\0"


def _signed(fields: bytes, offset: int) -> bytes:
    return fields + uint(xxhash.xxh3_64_intdigest(fields, seed=offset), 8)


def file_header(major: int = 1, minor: int = 0, features: int = 0, reserved: bytes = b"") -> bytes:
    return _signed(MAGIC + struct.pack("<HHH10s", major, minor, features, reserved), 0)


def copies(chunks: list[Chunk]) -> list[Chunk]:
    twice = [c for c in chunks if c.type in (Type.MANIFEST, Type.CATALOG) or (c.type, c.section) == (Type.BLOCK, 0)]
    return [replace(chunk, flags=chunk.flags | SPARE) for chunk in twice]


def _alone(chunk: Chunk) -> list[Chunk]:
    return [chunk]


def seal(
    chunks: list[Chunk],
    *,
    header: bytes = file_header(),
    spares: list[Chunk] | None = None,
    index: Callable[[Chunk], list[Chunk]] = _alone,
    footer: Callable[[Chunk], list[Chunk]] = _alone,
) -> bytes:
    """`index` and `footer` are given the right chunk, and say what to write in its place."""
    out, headers = bytearray(header), [header]

    def put(chunk: Chunk) -> None:
        size = len(chunk.payload)
        padded = chunk.payload + chunk.padding * (-size % 16)
        sizes = (size if given is None else given for given in (chunk.stored, chunk.decoded))
        fields = struct.pack("<BBHIII", chunk.type, chunk.codec, chunk.flags, chunk.section, *sizes)
        headers.append(_signed(fields + uint(xxhash.xxh3_64_intdigest(padded), 8), len(out)))
        out.extend(headers[-1] + padded)

    entries, previous, inside = b"", 0, False
    for chunk in chunks + (copies(chunks) if spares is None else spares):
        if not inside and not chunk.flags & SPARE:
            entries += bytes([chunk.type]) + varint(chunk.section) + varint(chunk.rows)
            entries += varint((len(out) - previous) // 16)
            previous = len(out)
        inside = bool(chunk.flags & CONTINUED)
        put(chunk)
    index_offset = len(out)
    for chunk in index(Chunk(Type.INDEX, entries)):
        put(chunk)
    totals = struct.pack("<QQQ", index_offset, len(headers) - 1, len(out) + 80)
    for chunk in footer(Chunk(Type.FOOTER, totals + uint(xxhash.xxh3_128_intdigest(b"".join(headers)), 16) + MAGIC)):
        put(chunk)
    return bytes(out)


def cut(table: Chunk, at: int) -> list[Chunk]:
    """A table as two chunks."""
    return [replace(table, payload=table.payload[:at], flags=CONTINUED), replace(table, payload=table.payload[at:])]


def segmented(table: Chunk, codec: int, segments: bytes | None = None) -> Chunk:
    """By default the body is one segment that is not compressed."""
    size = len(table.payload)
    payload = varint(size) + b"\0" + table.payload if segments is None else segments
    return replace(table, codec=codec, payload=payload, decoded=size)


def flipped(data: bytes, at: int) -> bytes:
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)
