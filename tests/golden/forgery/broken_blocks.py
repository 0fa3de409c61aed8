"""Files that each break one rule of lanes, sections or values."""

from dataclasses import replace

from reader.cursor import text, varint
from reader.frame import Type
from reader.schema import Kind
from reader.world import FREE, LIVE, SHARED, SLOTS

from .container import seal
from .parts import (
    BASE,
    KEYED,
    ROW,
    U8,
    Cases,
    Laid,
    all_are,
    attachment,
    block,
    column,
    entities,
    listed,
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
)


def _lanes() -> dict[str, bytes]:
    return {
        "lanes-above-decoded-size": swapped(ROW, replace(ROW, decoded=4)),
        "lanes-below-decoded-size": swapped(ROW, replace(ROW, decoded=6)),
        "body-left-over": swapped(ROW, replace(ROW, payload=ROW.payload + b"\0")),
        "aligned-skips-16": raw_lane(Laid(1, b"\1\x10" + bytes(17))),
        "columns-none": raw_lane(Laid(1, b"\2\0\7")),
        "columns-257": raw_lane(Laid(257, b"\2" + varint(257) + b"\1" * 257 + b"\0\7" * 257)),
        "column-width-3": column(3, 1, b"\0abc"),
        "stride-above-size": raw_lane(Laid(1, b"\2\1\2\0\7")),
        "plane-bits-3": column(1, 1, b"\1\3\0\0"),
        "filter-7": column(1, 1, b"\7\0"),
        "columns-five-deep": column(1, 1, b"\5\0\0" * 4 + b"\0\7"),
        "delta-of-nothing": column(1, 1, b"\2\7\2\7\0"),
        "common-table-16": column(1, 1, b"\3\x10" + bytes(16) + b"\0\1\0"),
        "common-code": column(1, 1, b"\3\1\7\0\2\0"),
        "run-code": column(1, 1, b"\4\7\0\2\0"),
        "grid-code": column(4, 1, b"\6\0\0\2\0\0"),
        "grid-width-2": column(2, 1, b"\6\0\0\1\0\0\1\0"),
        "grid-shift-31": column(4, 1, b"\6\x1f\0\1\0\0" + u32s(1)),
        "grid-range-f32": column(4, 1, b"\6\0\0\1\0\0" + u32s(2**24)),
        "grid-range-f64": column(8, 1, b"\6\0\0\1\0\0" + u32s(2**31, 2**32 - 1)),
    }


def _streams() -> dict[str, bytes]:
    decimal = {0: varint(32), 17 * 15: b"\0"}
    return {
        "streams-in-fixed-lane": raw_lane(Laid(1, b"\3\0\1\1\0\0\0")),
        "stream-number": streamed(1, 0, {0: b"\0", 374: b"\0"}),
        "stream-layout-1": streamed(1, 0, {0: b"\0"}, layout=1),
        "stream-layout-4": streamed(1, 0, {0: b"\0"}, layout=4),
        "streams-too-large": streamed(1, 0, {0: b"\0", 17: b"ab"}),
        "stream-left-over": streamed(1, 0, {0: b"\0", 17: b"a"}),
        "stream-too-short": streamed(1, 2, {0: varint(Kind.U16), 17 * Kind.U16: b"a"}),
        "streams-short-of-lanes": streamed(2, 0, {0: b"\0"}),
        "streamed-tag": streamed(1, 0, {0: varint(15)}),
        "streamed-packed-strings": streamed(3, 0, {0: varints(19, 0, 14)}),
        "streamed-too-deep": streamed(515, 0, {0: varints(20, 1) * 257 + b"\0"}),
        "decimal-mode-2": streamed(1, 2, decimal | {17 * 16: b"\2\0"}),
        "decimal-tail": streamed(1, 11, decimal | {17 * 16: b"\0\x80", 17 * 19: varint(2**57)}),
    }


def _sections() -> dict[str, bytes]:
    slot_rows, live, free = entities()
    halves = [block(SLOTS, 2, fixed=u32s(0, 1), side=b"\1"), block(SLOTS, first=2, fixed=u32s(0), side=b"\1")]
    pointer, points = pool([node(Kind.SHARED)]), row(fixed=u32s(1))
    two_members = block(SHARED, keys=text(b"a") + text(b"b"), shape=varints(16, 1, 0, 2, 0, 0))
    return {
        "slots-cut-off-8": swapped(slot_rows, *halves),
        "slots-generation-missing": swapped(slot_rows, slots(u32s(0, 1))),
        "slots-alive-bytes": swapped(slot_rows, slots(alive=b"\5\0")),
        "slots-bit-past-end": swapped(slot_rows, slots(alive=b"\x0d")),
        "slots-with-owners": swapped(slot_rows, block(SLOTS, 3, owners=u32s(0, 1, 2), fixed=u32s(0, 1, 0), side=b"\5")),
        "free-slot-alive": swapped(slot_rows, slots(alive=b"\7")),
        "live-slot-not-alive": swapped(slot_rows, slots(alive=b"\4")),
        "live-with-side": swapped(live, block(LIVE, 2, owners=u32s(0, 2), side=b"a")),
        "live-repeated": swapped(live, listed(LIVE, 2, 2)),
        "free-and-live": swapped(free, listed(FREE, 0)),
        "free-past-end": swapped(free, listed(FREE, 3)),
        "owner-dead": swapped(ROW, block(owners=u32s(1), fixed=b"\7")),
        "owner-past-end": swapped(ROW, block(owners=u32s(3), fixed=b"\7")),
        "owner-missing": swapped(ROW, block(fixed=b"\7")),
        "owner-repeated": with_pool(pool(rows=2), block(rows=2, owners=u32s(2, 2), fixed=b"ab")),
        "resource-with-owner": with_pool(pool(flags=1), ROW),
        "shared-missing": with_pool(pointer, points),
        "shared-after-its-pool": with_pool(pointer, points, shared()),
        "shared-reached-after-its-pool": with_pool(pointer, shared(2), points, shared(first=1)),
        "shared-named-before-a-pool": with_pool(pointer, shared(), shared(3, 1), points, shared(first=2)),
        "shared-no-member": with_pool(pointer, block(SHARED, shape=varints(16, 0)), points),
        "shared-points-past-end": with_pool(pointer, shared(2), points),
        "shared-unreached-points-past-end": seal([*BASE, shared(2)]),
        "shared-not-an-object": with_pool(pointer, block(SHARED, shape=b"\0"), points),
        "shared-two-members": with_pool(pointer, two_members, points),
        "shared-with-fixed": seal([*BASE, block(SHARED, keys=text(b""), shape=varints(16, 1, 0, 0), fixed=b"a")]),
        "attachment-missing": with_attachment(1),
        "attachment-unlisted": seal([*BASE, attachment(b"a")]),
        "attachment-world": with_attachment(1, attachment(b"a", world=0)),
        "attachment-first-row": with_attachment(1, attachment(b"a", first=1)),
        "attachment-rows": with_attachment(1, attachment(b"a", rows=2)),
        "attachment-size": with_attachment(2, attachment(b"a")),
        "attachment-with-fixed": with_attachment(1, block(0, kind=Type.ATTACHMENT, world=1, fixed=b"a", side=b"a")),
    }


def _values() -> dict[str, bytes]:
    opaque = [node(Kind.OPAQUE)]
    return {
        "fixed-left-over": value([U8], fixed=b"ab"),
        "fixed-too-short": value([node(Kind.U16)], fixed=b"a"),
        "shape-left-over": value([U8], shape=b"\0", fixed=b"a"),
        "side-left-over": value([U8], fixed=b"a", side=b"a"),
        "string-past-end": value([node(Kind.STRING)], shape=b"\2", side=b"a"),
        "shape-not-shortest": value([node(Kind.STRING)], shape=b"\x81\0", side=b"a"),
        "bool-2": value([node(Kind.BOOL)], fixed=b"\2"),
        "bool-2-in-list": value([node(Kind.LIST, 1), node(Kind.BOOL)], shape=b"\1", side=b"\2"),
        "bool-2-keyed": value([KEYED], shape=varint(Kind.BOOL), side=b"\2"),
        "bool-2-packed": value([KEYED], shape=varints(19, 1, Kind.BOOL), side=b"\2"),
        "optional-2": value([node(Kind.OPTIONAL, 1), U8], shape=b"\2", side=b"ab"),
        "variant-choice": value([node(Kind.VARIANT, 1), U8], shape=b"\1", side=b"a"),
        "tag-15": value([KEYED], shape=varint(15)),
        "packed-strings": value([KEYED], shape=varints(19, 0, 14)),
        "decimal-exponent": value([KEYED], shape=varint(32), side=varints(2, 2 * 32768)),
        "key-number": value([KEYED], text(b"a"), varints(16, 2, 0, 0)),
        "key-too-long": value([KEYED], text(b"a" * 1025), varints(16, 1, 0, 0)),
        "key-past-end": value([KEYED], b"\2a", varints(16, 1, 0, 0)),
        "keys-too-many": value([KEYED], text(b"a") + text(b"b") + text(b"c"), varints(16, 1, 0, 0)),
        "keys-without-shape": value([U8], text(b"a"), fixed=b"a"),
        "opaque-entity-outside": value(opaque, shape=varints(8, 1, 1), side=bytes(8)),
    }


def cases() -> Cases:
    return all_are("corrupt", _lanes() | _streams() | _sections() | _values())
