"""The file header, chunks, records, spare copies, index and footer."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import xxhash

from .cursor import Cursor, Seen, uint, varint
from .errors import require
from .segments import decompress

MAGIC = b"\x89ECS\r\n\x1a\n"
KEPT, CONTINUED, SPARE, REQUIRED, HINTED, RANKED = 0x2, 0x100, 0x200, 0x400, 0x1000, 0x2000
MAX_DECODED = 4 << 20
MAX_STORED = MAX_DECODED + (64 << 10)


class Type(IntEnum):
    MANIFEST = 1
    CATALOG = 2
    BLOCK = 3
    ATTACHMENT = 4
    INDEX = 5
    FOOTER = 6


@dataclass(frozen=True)
class Chunk:
    offset: int
    type: int
    codec: int
    flags: int
    section: int
    decoded_size: int
    payload: bytes

    def known(self) -> bool:
        return Type.MANIFEST <= self.type <= Type.FOOTER

    def has_copy(self) -> bool:
        return self.type in (Type.MANIFEST, Type.CATALOG) or (self.type == Type.BLOCK and self.section == 0)


Record = list[Chunk]


def table(record: Record) -> bytes:
    bodies = [decompress(chunk.payload, chunk.codec, chunk.decoded_size) for chunk in record]
    for chunk, body in zip(record, bodies, strict=True):
        require(len(body) == chunk.decoded_size, "a table's body has its decoded size")
    return b"".join(bodies)


def place(payload: Cursor) -> tuple[int, int, int]:
    """The world, the first row and the number of rows."""
    world, first, rows = payload.varint32(), payload.varint32(), payload.varint32()
    require(1 <= rows <= 65536, "a block has 1 to 65,536 rows")
    return world, first, rows


def _check_file_header(data: bytes) -> None:
    require(len(data) > 0, "a file has bytes", "empty")
    wrong = sum(a != b for a, b in zip(data, MAGIC, strict=False))
    damaged = data[:4] == MAGIC[:4] or (wrong == 1 and len(data) >= len(MAGIC))
    require(wrong == 0, "a file starts with the magic", "corrupt" if damaged else "foreign")
    require(len(data) >= 32, "the file header is whole", "truncated")
    major, _minor, features, checksum = struct.unpack_from("<8xHHH10xQ", data)
    require(checksum == xxhash.xxh3_64_intdigest(data[:24]), "the file header has its checksum")
    require(major != 0, "the major version is not 0")
    require(major == 1, "the major version is known", "newer")
    require(features == 0, "no feature is required", "newer")


class Frame:
    def __init__(self, data: bytes, seen: Seen) -> None:
        _check_file_header(data)
        self._data = data
        self._seen = seen
        self._at = 32
        self._headers = [data[:32]]
        self._awaited_copies: list[bytes] = []
        self._live_order: list[tuple[int, bytes]] = []  # Flags and copies, until a block has ranks.

    def records(self) -> Iterator[Record]:
        """Gives the records that hold the contents. The last step checks the index and the footer."""
        index = b""
        previous = 0
        while True:
            record = self._record()
            head = record[0]
            if head.flags & SPARE:
                continue
            if head.type == Type.INDEX:
                break
            require(head.type != Type.FOOTER, "the index comes before the footer")
            rows = place(Cursor(head.payload))[2] if head.type in (Type.BLOCK, Type.ATTACHMENT) else 0
            index += uint(head.type, 1) + varint(head.section) + varint(rows) + varint((head.offset - previous) // 16)
            previous = head.offset
            if head.known():
                yield record
        require(not self._awaited_copies, "every spare copy comes before the index")
        require(table(record) == index, "the index is what the chunks give")
        self._footer(head.offset)

    def _footer(self, index_offset: int) -> None:
        count = len(self._headers) - 1
        content_id = uint(xxhash.xxh3_128_intdigest(b"".join(self._headers)), 16)
        footer = self._chunk()
        require(footer.type == Type.FOOTER, "the footer follows the index")
        require(not footer.flags & CONTINUED, "the footer is one chunk")
        expected = struct.pack("<QQQ", index_offset, count, self._at) + content_id + MAGIC
        require(table([footer]) == expected, "the footer is what the chunks give")
        require(self._at == len(self._data), "the file ends at the footer")

    def _record(self) -> Record:
        record = [self._chunk()]
        while (last := record[-1]).flags & CONTINUED:
            self._seen.add(f"continued type {last.type}")
            chunk = self._chunk()
            require(
                (chunk.type, chunk.section, chunk.flags & SPARE) == (last.type, last.section, last.flags & SPARE),
                "the chunks of a record have one type, section and spare flag",
            )
            record.append(chunk)
        return record

    def _take(self, size: int) -> bytes:
        require(self._at + size <= len(self._data), "the file goes on to the end of the footer", "truncated")
        self._at += size
        return self._data[self._at - size : self._at]

    def _chunk(self) -> Chunk:
        offset = self._at
        header = self._take(32)
        kind, codec, flags, section, stored, decoded, payload_sum, header_sum = struct.unpack("<BBHIIIQQ", header)
        require(header_sum == xxhash.xxh3_64_intdigest(header[:24], seed=offset), "a chunk header has its checksum")
        known = HINTED | (RANKED if section >= 4 else 0) if kind == Type.BLOCK else 0
        require(flags & 0xF800 & ~known == 0, "a chunk's high flags are known", "newer")
        require(stored <= MAX_STORED, "a chunk's stored size is in bounds")
        require(decoded <= MAX_DECODED, "a chunk's decoded size is in bounds")
        padded = self._take((stored + 15) // 16 * 16)
        require(payload_sum == xxhash.xxh3_64_intdigest(padded), "a payload has its checksum")
        self._headers.append(header)

        chunk = Chunk(offset, kind, codec, flags, section, decoded, padded[:stored])
        if not chunk.known():
            require(not flags & REQUIRED, "a required chunk's type is known", "newer")
            return chunk
        require(codec <= 2, "a chunk's codec is known", "newer")
        self._seen.add(f"codec {codec}")
        if kind in (Type.MANIFEST, Type.FOOTER):
            require(codec == 0, "the manifest and the footer have no codec")
        if kind in (Type.MANIFEST, Type.INDEX, Type.FOOTER):
            require(section == 0, "the manifest, the index and the footer have section 0")

        as_copy = header[:2] + uint(flags | SPARE, 2) + header[4:24]
        if flags & SPARE:
            require(bool(self._awaited_copies), "a spare copy has an original")
            require(self._awaited_copies.pop(0) == as_copy, "a spare copy is the same as its original")
        elif chunk.has_copy():
            self._awaited_copies.append(as_copy)
            self._live_order = []
        elif kind == Type.BLOCK and section == 1:
            self._live_order.append((flags, as_copy))
        elif flags & RANKED:
            require(all(own & KEPT for own, _ in self._live_order), "ranks refer to an order that is kept")
            self._awaited_copies += [copy for _, copy in self._live_order]
            self._live_order = []
        return chunk
