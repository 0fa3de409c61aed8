"""Files that each break one rule of the frame, the manifest or a catalog."""

from collections.abc import Callable
from dataclasses import replace

import lz4.block
import zstandard

from reader.cursor import text, varint
from reader.frame import CONTINUED, MAX_DECODED, MAX_STORED, SPARE
from reader.schema import Kind

from .container import Chunk, copies, cut, file_header, flipped, seal, segmented
from .parts import (
    BASE,
    CATALOG,
    MANIFEST,
    ROW,
    U8,
    Cases,
    all_are,
    block,
    catalog,
    entities,
    list_of,
    manifest,
    node,
    pool,
    slots,
    swapped,
    u32s,
    value,
    varints,
    with_pool,
    world_entry,
)

_GOOD = seal(BASE)


def _chunks() -> dict[str, bytes]:
    first, second = cut(MANIFEST, 3)
    spares = copies(BASE)
    slot_rows, live, free = entities()
    return {
        "magic-one-byte": flipped(_GOOD, 0),
        "magic-text-mode": _GOOD.replace(b"\r\n", b"\n", 1),
        "major-version-0": seal(BASE, header=file_header(major=0)),
        "file-header-checksum": flipped(_GOOD, 8),
        "chunk-header-checksum": flipped(_GOOD, 32 + 8),
        "payload-checksum": flipped(_GOOD, 64),
        "padding-checksum": flipped(_GOOD, 64 + 15),
        "stored-size-bound": seal([*BASE, Chunk(77, b"", stored=MAX_STORED + 1)]),
        "decoded-size-bound": seal([*BASE, Chunk(77, b"", decoded=MAX_DECODED + 1)]),
        "table-size": swapped(CATALOG, replace(CATALOG, decoded=1)),
        "manifest-codec": swapped(MANIFEST, segmented(MANIFEST, 1)),
        "manifest-codec-first-chunk": swapped(MANIFEST, segmented(first, 1), second),
        "manifest-section": swapped(MANIFEST, replace(MANIFEST, section=1)),
        "manifest-missing": swapped(MANIFEST),
        "manifest-repeated": seal([*BASE, MANIFEST]),
        "catalog-missing": swapped(CATALOG),
        "catalog-number": swapped(CATALOG, replace(CATALOG, section=1)),
        "world-missing": swapped(MANIFEST, manifest([world_entry(b"a"), world_entry(b"b")])),
        "record-interrupted": swapped(MANIFEST, first, Chunk(77, b""), second),
        "record-places-differ": swapped(ROW, block(flags=CONTINUED, owners=u32s(2)), block(first=1, fixed=b"\7")),
        "spare-missing": seal(BASE, spares=spares[:-1]),
        "spare-differs": seal(BASE, spares=[*spares[:-1], replace(slots(u32s(0, 2, 0)), flags=SPARE)]),
        "spare-order": seal(BASE, spares=spares[::-1]),
        "spare-of-a-pool": seal(BASE, spares=[*spares, replace(ROW, flags=SPARE)]),
        "sections-order": seal([MANIFEST, CATALOG, slot_rows, free, live, ROW]),
        "block-missing": swapped(ROW),
        "block-repeated": swapped(ROW, ROW, ROW),
        "block-section": swapped(ROW, ROW, replace(ROW, section=5)),
        "block-world": swapped(ROW, block(world=1, owners=u32s(2), fixed=b"\7")),
        "block-no-rows": swapped(ROW, block(rows=0), ROW),
        "block-too-many-rows": swapped(ROW, block(3, 65537), ROW),
        "index-missing": seal(BASE, index=lambda _: []),
        "index-differs": seal(BASE, index=lambda c: [replace(c, payload=flipped(c.payload, 3))]),
        "chunk-after-index": seal(BASE, index=lambda c: [c, Chunk(77, b"")]),
        **{
            f"footer-{field}": seal(BASE, footer=_with_byte_flipped(at))
            for field, at in {"index-offset": 0, "count": 8, "size": 16, "content-id": 24, "magic": 40}.items()
        },
        "footer-continued": seal(BASE, footer=lambda c: cut(c, 16)),
        "footer-codec": seal(BASE, footer=lambda c: [segmented(c, 1)]),
        "bytes-after-footer": _GOOD + b"more",
    }


def _with_byte_flipped(at: int) -> Callable[[Chunk], list[Chunk]]:
    return lambda chunk: [replace(chunk, payload=flipped(chunk.payload, at))]


def _segments() -> dict[str, bytes]:
    # The ignored bytes at the end make it worth compressing.
    table = catalog(pool(), more=bytes(200))
    body, size = table.payload, len(table.payload)
    zstd = bytes(zstandard.ZstdCompressor().compress(body))
    skippable = b"\x50\x2a\x4d\x18" + u32s(0)

    def stored_as(codec: int, segments: bytes) -> bytes:
        return swapped(CATALOG, segmented(table, codec, segments))

    def compressed(codec: int, data: bytes) -> bytes:
        return stored_as(codec, varint(size) + text(data))

    return {
        "segment-empty": stored_as(1, varints(0, 0, size, 0) + body),
        "segment-grows": stored_as(1, varints(1, 2) + b"\x10" + body[:1] + varints(size - 1, 0) + body[1:]),
        "segment-sizes-bound": stored_as(1, varints(size * 4, 0) + body * 4),
        "lz4-invalid": compressed(1, b"\xff\xff\xff"),
        "lz4-short": compressed(1, bytes(lz4.block.compress(body[:-1], store_size=False))),
        "zstd-invalid": compressed(2, zstd[:4] + b"\xff" * 20),
        "zstd-skippable": compressed(2, skippable + zstd),
        "zstd-two-frames": compressed(2, zstd + skippable),
    }


def _tables() -> dict[str, bytes]:
    def counted(*counts: int) -> bytes:
        return swapped(CATALOG, catalog(pool(), counts=counts))

    def starting(start: bytes) -> bytes:
        return swapped(CATALOG, replace(CATALOG, payload=start + CATALOG.payload[1:]))

    def two_pools(first: bytes, second: bytes) -> bytes:
        return seal([MANIFEST, catalog(first, second), *entities(), ROW, replace(ROW, section=5)])

    pair = text(b"a") + text(b"1")
    return {
        "varint-not-shortest": starting(b"\x83\0"),
        "varint-too-large": with_pool(pool(flags=2**64), ROW),
        "varint32-too-large": starting(varint(2**32 + 3)),
        "past-end-of-table": swapped(MANIFEST, replace(MANIFEST, payload=MANIFEST.payload[:-1])),
        "past-end-of-frame": swapped(CATALOG, catalog(pool()[:-1], more=U8)),
        "no-worlds": seal([manifest([])]),
        "metadata-repeated": swapped(MANIFEST, manifest(metadata=[pair, pair])),
        "plugin-repeated": swapped(MANIFEST, manifest(plugins=[pair, pair])),
        "attachment-repeated": swapped(MANIFEST, manifest(attachments=[text(b"a") + b"\0"] * 2)),
        "world-repeated": seal([manifest([world_entry()] * 2), *BASE[1:], catalog(world=1), *entities(1)]),
        "entities-disagree": swapped(MANIFEST, manifest([world_entry(entities=1)])),
        "more-entities-than-slots": counted(2, 2, 1, 0),
        "more-unused-than-free": counted(3, 2, 1, 2),
        "key-no-parts": with_pool(pool(key=[]), ROW),
        "id-empty": with_pool(pool(key=[b""]), ROW),
        "id-with-hash": with_pool(pool(key=[b"a#b"]), ROW),
        "pools-order": two_pools(pool(key=[b"q"]), pool()),
        "pool-repeated": two_pools(pool(), pool(key=[b"p", b""])),
        "resource-two-rows": with_pool(pool(flags=1, rows=2), block(rows=2, fixed=b"ab")),
        "resource-hole": with_pool(pool(flags=1, holes=[0]), block(fixed=b"a")),
        "pool-more-rows-than-entities": with_pool(pool(rows=3), block(rows=3, owners=u32s(0, 1, 2), fixed=b"abc")),
        "pool-empty": with_pool(pool(rows=0)),
        "hole-repeated": with_pool(pool(holes=[0, 0]), ROW),
        "hole-past-end": with_pool(pool(holes=[2]), ROW),
        "role-too-large": with_pool(pool(role=256), ROW),
    }


def _schemas() -> dict[str, bytes]:
    def unreached(*nodes: bytes) -> bytes:
        """Node 0 is a u8, and these follow it."""
        return value([U8, *nodes], fixed=b"\7")

    return {
        "schema-empty": value([]),
        "kind-0": unreached(node(0)),
        "kind-256": unreached(node(256)),
        "member-missing": unreached(node(Kind.LIST, 2)),
        "member-opaque": unreached(node(Kind.LIST, 2), node(Kind.OPAQUE)),
        "list-two-members": unreached(node(Kind.LIST, 0, 0, names=[b"a", b"b"])),
        "variant-empty": unreached(node(Kind.VARIANT)),
        "duration-of-bool": unreached(node(Kind.DURATION, 2), node(Kind.BOOL)),
        "enumeration-of-float": unreached(node(Kind.ENUMERATION, 2, more=b"\0"), node(Kind.F32)),
        "enumerator-too-wide": unreached(node(Kind.ENUMERATION, 0, more=list_of([text(b"a") + varint(256)]))),
        "enumerator-repeated": unreached(node(Kind.ENUMERATION, 0, more=list_of([b"\1a\0", b"\1a\1"]))),
        "field-repeated": unreached(node(Kind.STRUCTURE, 0, 0, names=[b"a", b"a"])),
        "field-name-too-long": unreached(node(Kind.STRUCTURE, 0, names=[b"a" * 1025])),
        "fixed-size-bound": unreached(node(Kind.ARRAY, 0, more=varint(2**30 + 1))),
        "holds-itself": unreached(node(Kind.TUPLE, 1)),
        "chain-too-long": unreached(*(node(Kind.TUPLE, number) for number in range(64))),
    }


def cases() -> Cases:
    cuts = {"magic": 5, "file-header": 20, "chunk-header": 40, "payload": 70, "before-footer": -80, "last-byte": -1}
    return {
        "empty": ("empty", b""),
        "foreign": ("foreign", b"This is some other kind of file.\n"),
        "foreign-short": ("foreign", b"x"),
        **all_are("truncated", {f"cut-{name}": _GOOD[:at] for name, at in cuts.items()}),
        **all_are("corrupt", _chunks() | _segments() | _tables() | _schemas()),
    }
