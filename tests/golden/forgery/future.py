"""Files of a later minor version, with each addition of "Room to grow"."""

from dataclasses import replace

from reader.cursor import text
from reader.frame import CONTINUED, REQUIRED, SPARE
from reader.schema import Kind

from .container import Chunk, file_header, seal, segmented
from .parts import (
    BASE,
    CATALOG,
    MANIFEST,
    ROW,
    U8,
    Cases,
    Laid,
    catalog,
    manifest,
    node,
    pool,
    raw_lane,
    swapped,
    value,
    with_pool,
    world_entry,
)

_NEW = Chunk(77, b"from the future", section=9, codec=200)


def _ignorable() -> dict[str, bytes]:
    """Each holds the state of forged/base."""
    new_record = [replace(_NEW, flags=CONTINUED), _NEW]
    longer_frames = manifest(
        [world_entry() + b"new"], plugins=[text(b"mod") + text(b"1") + b"new"], attachments=[text(b"a") + b"\0new"]
    )
    return {
        "minor-version": seal(BASE, header=file_header(minor=9)),
        "header-bytes": seal(BASE, header=file_header(reserved=b"0123456789")),
        "chunk-type": seal([_NEW, *BASE[:3], replace(_NEW, flags=1), *BASE[3:], *new_record]),
        "chunk-type-with-copy": seal([*BASE, _NEW, replace(_NEW, flags=SPARE)]),
        "chunk-flags": seal([replace(chunk, flags=0xFF) for chunk in BASE], footer=lambda c: [replace(c, flags=0xFF)]),
        "pool-flags": with_pool(pool(flags=1 << 8 | 1 << 63), ROW),
        "member-flags": value([node(Kind.STRUCTURE, 1, names=[b"a"], flags=1 << 8), U8], fixed=b"\7"),
        "manifest-fields": swapped(MANIFEST, manifest(more=b"new")),
        "manifest-frame-fields": swapped(MANIFEST, longer_frames),
        "catalog-fields": swapped(CATALOG, catalog(pool(), more=b"new")),
        "pool-fields": with_pool(pool() + b"new", ROW),
        "role": with_pool(pool(role=255), ROW),
    }


def _required() -> dict[str, bytes]:
    return {
        "major-version": seal(BASE, header=file_header(major=2)),
        "feature": seal(BASE, header=file_header(features=0x8000)),
        "chunk-type": seal([*BASE, replace(_NEW, flags=REQUIRED)]),
        "chunk-flag": swapped(ROW, replace(ROW, flags=0x0800)),
        "flag-of-new-chunk": seal([*BASE, replace(_NEW, flags=0x8000)]),
        "pool-flag": with_pool(pool(flags=1 << 2), ROW),
        "member-flag": value([node(Kind.STRUCTURE, 1, names=[b"a"], flags=1 << 7), U8], fixed=b"\7"),
        "codec": swapped(CATALOG, segmented(CATALOG, 3)),
        "layout": raw_lane(Laid(1, b"\4\7")),
        "kind": value([node(25)], fixed=b"\7"),
        "key-part": with_pool(pool(key=[b"p", b"", b"target"]), ROW),
    }


def cases() -> Cases:
    return {
        **{f"ignorable-{name}": ("loads", data) for name, data in _ignorable().items()},
        **{f"required-{name}": ("newer", data) for name, data in _required().items()},
    }
