"""Files of format 1.1: hints that the library would not write, and one file for each rule about them."""

from dataclasses import replace

from reader.cursor import text, varint
from reader.frame import HINTED
from reader.schema import HAS_HINTS, Kind, Tag
from reader.world import SHARED

from .container import Chunk, file_header, seal
from .parts import (
    BASE,
    KEYED,
    MANIFEST,
    ROW,
    U8,
    Cases,
    Laid,
    all_are,
    block,
    catalog,
    entities,
    list_of,
    node,
    pool,
    row,
    u32s,
    varints,
)


def _file(entry: bytes, *blocks: Chunk) -> bytes:
    return seal([MANIFEST, catalog(entry), *entities(), *blocks], header=file_header(minor=1))


def _pool(schema: list[bytes], *hints: tuple[int, int, bytes]) -> bytes:
    return pool(schema, flags=HAS_HINTS) + list_of([varints(number, part) + text(hint) for number, part, hint in hints])


def _keyed(keys: list[bytes], shape: bytes | Laid, side: bytes | Laid = b"") -> bytes:
    return _file(pool([KEYED]), replace(row(b"".join(map(text, keys)), shape, side=side), flags=HINTED))


def _streamed(*tokens: int) -> bytes:
    """Each token stands for one byte of the shape lane, and the side lane is empty."""
    return _keyed([b"a"], Laid(len(tokens), b"\3" + varints(0, 1, len(tokens), 0, *tokens, 0)), Laid(0, b""))


def forged() -> Cases:
    letters = [node(Kind.LIST, 1), U8]
    choice = [node(Kind.VARIANT, 1, 1, names=[b"A", b"B"]), U8]
    pointee = block(SHARED, flags=HINTED, keys=text(b"a") + text(b""), shape=varints(Tag.HINT, 1, 16, 2, 0, 0))
    return all_are(
        "loads",
        {
            "hint-unknown": _file(_pool([U8], (0, 0, b"later")) + b"new", ROW),
            "hint-of-alternative": _file(_pool(choice, (0, 2, b"type a::B")), row(shape=b"\1", side=b"\7")),
            "hint-distinct": _file(_pool(letters, (0, 0, b"distinct")), row(shape=b"\2", side=b"\7\7")),
            "hint-of-a-set": _keyed([b"set"], varints(Tag.HINT, 1, Tag.LIST, 2, Kind.U8, Kind.U8), b"\7\x09"),
            "hint-unknown-keyed": _keyed([b"\xff"], varints(Tag.HINT, 1, Kind.U8), b"\7"),
            "hint-also-a-key": _keyed([b"set"], varints(16, 1, Tag.HINT, 1, 20, 0, 0)),
            "hint-of-shared-row": _file(pool([node(Kind.SHARED)]), pointee, row(fixed=u32s(1))),
            "hint-streamed": _streamed(Tag.HINT, 1, Tag.NULL),
            "hint-text-not-unicode": _file(_pool(letters, (0, 0, b"text")), row(shape=b"\2", side=b"\xc3\0")),
            "hint-text-of-floats": _keyed([b"text"], varints(Tag.HINT, 1, 19, 1, Kind.F32), bytes(4)),
        },
    )


def refused() -> Cases:
    flagged = [replace(MANIFEST, flags=HINTED), *BASE[1:]]
    return {"hint-flag-on-a-table": ("newer", seal(flagged, header=file_header(minor=1)))} | all_are(
        "corrupt",
        {
            "hints-missing": _file(pool(flags=HAS_HINTS), ROW),
            "hint-of-no-node": _file(_pool([U8], (1, 0, b"a")), ROW),
            "hint-of-no-member": _file(_pool([U8], (0, 1, b"a")), ROW),
            "hint-repeated": _file(_pool([U8], (0, 0, b"a"), (0, 0, b"b")), ROW),
            "hint-too-long": _file(_pool([U8], (0, 0, b"a" * 1025)), ROW),
            "hint-key-0": _keyed([], varints(Tag.HINT, 0, 0)),
            "hint-key-number": _keyed([b"a"], varints(Tag.HINT, 2, 0)),
            "hint-of-a-hint": _keyed([b"a"], varints(Tag.HINT, 1, Tag.HINT, 1, 0)),
            "hint-of-packed-kind": _keyed([b"a"], varints(19, 0, Tag.HINT, 1) + varint(Kind.U8)),
            "hint-streamed-key-0": _streamed(Tag.HINT, 0, Tag.NULL),
            "hint-streamed-twice": _streamed(Tag.HINT, 1, Tag.HINT, 2, Tag.NULL),
        },
    )
