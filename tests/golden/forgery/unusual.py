"""Valid files that the library's writer would not make, or only from a far larger world."""

import struct
from dataclasses import replace

from reader.cursor import text, uint, varint
from reader.frame import CONTINUED, Type
from reader.schema import Kind
from reader.world import FIRST_POOL, LIVE, SLOTS

from .container import copies, cut, seal, segmented
from .parts import (
    BASE,
    CATALOG,
    KEYED,
    MANIFEST,
    ROW,
    U8,
    Cases,
    Laid,
    all_are,
    attachment,
    block,
    catalog,
    entities,
    listed,
    manifest,
    node,
    pool,
    raw_lane,
    row,
    shared,
    slots,
    streamed,
    swapped,
    u32s,
    value,
    varints,
    with_attachment,
    with_pool,
    world_entry,
)


def _filters(width: int) -> bytes:
    """One lane with a column of nine values for each filter. The arithmetic wraps."""
    top = 256**width - 1

    def whole(*values: int) -> bytes:
        return b"\0" + b"".join(uint(number, width) for number in values)

    planes = [b"\1\xff\x1b\xe5", b"\2\x10\x1b\xe4\x39", b"\4\xf8\x10\x32\x54\x76\xf8", b"\0\x2a", b"\x08abcdefghi"]
    columns = [
        whole(0, 1, top, 3, 4, 5, 6, 7, 8),
        *(b"\1" + b"".join(planes[(first + k) % 5] for k in range(width)) for first in range(5)),
        b"\2" + uint(top - 1, width) + whole(2, 2, 2, 1, 1, top, top - 1, 0),
        b"\3\2" + uint(top, width) + uint(9, width) + b"\x08\1\2\0\1\1\2\2\0\1" + whole(5, 6),
        b"\4" + uint(top - 2, width) + b"\x08\1\1\0\1\1\1\1\1\1" + whole(77),
        b"\5\x08\x85\x7f\0\3\x80\xff\1\x81\2" + whole(top),
        # Four deep: steps of strays that are a delta of a run, whose own strays are none.
        b"\5\0\0\2" + uint(1, width) + b"\4" + uint(4, width) + b"\0\1" + whole(),
    ]
    if width >= 4:
        most = 2**24 - 1 if width == 4 else 2**31 - 1
        points = whole(0, 1, top, most, top + 1 - most, 8, 12, 100)
        columns.append(b"\6\3\x08\1\1\1\1\0\1\1\1\1" + whole(top) + points)
    count = len(columns)
    return raw_lane(Laid(9 * width * count + 3, bytes([2, count, *[width] * count]) + b"".join(columns) + b"end"))


def _several_blocks() -> bytes:
    """Ten slots and a keyed pool, each in two blocks. The second numbers its keys in another order."""
    shape = varints(16, 1, Kind.U8, 2, 0, 0)
    return seal(
        [
            manifest([world_entry(entities=2)]),
            catalog(pool([KEYED], rows=2), counts=(10, 2, 0, 0)),
            block(SLOTS, 8, fixed=u32s(*range(8)), side=b"\x80"),
            block(SLOTS, 2, first=8, fixed=u32s(0, 4), side=b"\2"),
            listed(LIVE, 9),
            block(LIVE, first=1, owners=u32s(7)),
            block(owners=u32s(7), keys=text(b"a") + text(b"b"), shape=shape, side=b"\1"),
            block(first=1, owners=u32s(9), keys=text(b"b") + text(b"c"), shape=shape, side=b"\2"),
        ]
    )


def _shared_between_pools() -> bytes:
    pointer = [node(Kind.SHARED)]
    pools = catalog(pool(pointer), pool(pointer, key=[b"q"]))
    second = block(FIRST_POOL + 1, owners=u32s(0), fixed=u32s(2))
    return seal([MANIFEST, pools, *entities(), shared(1), row(fixed=u32s(1)), shared(1, first=1), second])


def _unsorted_manifest() -> bytes:
    names = manifest(
        [world_entry(b"b"), world_entry(b"a")],
        metadata=[text(b"z") + text(b"1"), text(b"y") + text(b"2")],
        attachments=[text(b"z") + b"\1", text(b"y") + b"\2"],
    )
    files = [attachment(b"1", world=2), attachment(b"22", world=2, number=1)]
    return seal([names, *BASE[1:], catalog(world=1), *entities(1), *files])


def cases() -> Cases:
    # A cut inside the owner's number.
    halves = [block(flags=CONTINUED, owners=b"\2\0"), block(owners=b"\0\0", fixed=b"\7")]
    tree = [node(Kind.STRUCTURE, 1, 2, names=[b"n", b"kids"]), U8, node(Kind.LIST, 0)]
    nested = [node(Kind.OPTIONAL, 1), node(Kind.OPTIONAL, 2), U8]
    pointer = pool([node(Kind.SHARED)])
    member = varints(16, 1, 0, 0)
    floats = struct.pack("<5I", 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00001, 0x80000000)
    chain = [node(Kind.TUPLE, number + 1) for number in range(63)]
    full_row = block(0, kind=Type.ATTACHMENT, world=1, side=Laid(65536, b"\2\1\1\1\0\x2a"))
    return all_are(
        "loads",
        {
            "base": seal(BASE),
            **{f"filters-width-{width}": _filters(width) for width in (1, 2, 4, 8)},
            "several-blocks": _several_blocks(),
            "several-attachment-blocks": with_attachment(65537, full_row, attachment(b"z", first=1)),
            "shared-between-pools": _shared_between_pools(),
            "shared-before-slots": seal([MANIFEST, catalog(pointer), shared(), *entities(), row(fixed=u32s(1))]),
            "shared-in-order": with_pool(pointer, shared(2), shared(first=1), row(fixed=u32s(1))),
            "shared-out-of-order": with_pool(pointer, shared(), shared(1, 1), row(fixed=u32s(2))),
            "unsorted-manifest": _unsorted_manifest(),
            "continued-everything": seal(
                [*cut(MANIFEST, 3), *cut(CATALOG, 9), *entities(), *halves], index=lambda chunk: cut(chunk, 5)
            ),
            "continued-attachment": with_attachment(2, replace(attachment(b"a"), flags=CONTINUED), attachment(b"b")),
            "mixed-codecs": seal([MANIFEST, segmented(CATALOG, 1), *BASE[2:]], index=lambda c: [segmented(c, 2)]),
            "early-spare-copy": seal([MANIFEST, *copies([MANIFEST]), *BASE[1:]], spares=copies(BASE[1:])),
            "padding-not-zero": swapped(ROW, replace(ROW, padding=b"\xaa")),
            "aligned-anywhere": raw_lane(Laid(2, b"\1\3xyzab")),
            "empty-instance-name": with_pool(pool(key=[b"p", b""]), ROW),
            "unused-key": value([KEYED], text(b"unused") + text(b"a"), varints(16, 2, 0, 0)),
            "key-listed-twice": value([KEYED], text(b"a") * 2, varints(20, 2) + member + varints(16, 2, 0, 0)),
            "unreached-node": value([U8, node(Kind.STRING)], fixed=b"\7"),
            "recursive-type": value(tree, shape=varints(2, 0, 1, 0), fixed=b"\1", side=b"\2\3\4"),
            "nested-optional": value(nested, shape=varints(1, 0)),
            "longest-chain": value([*chain, U8], fixed=b"\7"),
            "unnamed-enumerator": value([node(Kind.ENUMERATION, 1, more=b"\1\1a\0"), U8], fixed=b"\7"),
            "odd-floats": value([node(Kind.ARRAY, 1, more=varint(5)), node(Kind.F32)], fixed=floats),
            "odd-entities": value(
                [node(Kind.ARRAY, 1, more=varint(3)), node(Kind.ENTITY)],
                fixed=u32s(2**32 - 1, 2**32 - 1, 2, 2**32 - 1, 99, 3),
            ),
            "text-not-utf8": value([KEYED], text(b"\xff"), varints(16, 1, 14, 2, 0), side=b"\xc3\0"),
            "streams-by-hand": streamed(2, 2, {0: varints(14, 3), 17 * 14: b"ab"}),
            "repeated-member": value([KEYED], text(b"a"), varints(16, 1, 0, 1, 0, 0)),
            "highest-generation": swapped(slots(), slots(u32s(2**32 - 1, 2**32 - 1, 0))),
        },
    )
