"""The bytes of tables and blocks. Every default is valid, so a case spells out only what sets it apart."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from reader.cursor import text, varint
from reader.frame import Type
from reader.schema import Kind
from reader.world import FIRST_POOL, FREE, LIVE, SHARED, SLOTS

from .container import Chunk, seal

# By name: what a reader must say ("loads" or an error's code), and the file.
Cases = dict[str, tuple[str, bytes]]


def all_are(outcome: str, files: dict[str, bytes]) -> Cases:
    return {name: (outcome, data) for name, data in files.items()}


def varints(*numbers: int) -> bytes:
    return b"".join(map(varint, numbers))


def u32s(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def list_of(items: Sequence[bytes]) -> bytes:
    return varint(len(items)) + b"".join(items)


def frames(items: Sequence[bytes]) -> bytes:
    return list_of([text(item) for item in items])


def world_entry(name: bytes = b"", entities: int = 2) -> bytes:
    return text(name) + varints(entities, 0)


def manifest(
    worlds: Sequence[bytes] = (world_entry(),),
    metadata: Sequence[bytes] = (),
    plugins: Sequence[bytes] = (),
    attachments: Sequence[bytes] = (),
    more: bytes = b"",
) -> Chunk:
    return Chunk(Type.MANIFEST, list_of(metadata) + frames(plugins) + frames(worlds) + frames(attachments) + more)


def node(kind: int, *members: int, names: Sequence[bytes] = (), flags: int = 0, more: bytes = b"") -> bytes:
    """`more` is an array's count or an enumeration's enumerators."""
    if not Kind.ENUMERATION <= kind <= Kind.VARIANT:
        return varint(kind)
    named = zip(names or [b""] * len(members), members, strict=True)
    return varint(kind) + list_of([text(name) + varints(member, flags) for name, member in named]) + more


U8, KEYED = node(Kind.U8), node(Kind.KEYED)


def pool(
    schema: Sequence[bytes] = (U8,),
    key: Sequence[bytes] = (b"p",),
    flags: int = 0,
    rows: int = 1,
    holes: Sequence[int] = (),
    role: int = 0,
) -> bytes:
    return frames(key) + varints(flags, 0, 0, rows, len(holes), *holes, role, 0) + list_of(schema)


def catalog(*pools: bytes, counts: Sequence[int] = (3, 2, 1, 0), world: int = 0, more: bytes = b"") -> Chunk:
    return Chunk(Type.CATALOG, varints(*counts) + frames(pools) + more, world)


@dataclass(frozen=True)
class Laid:
    """A lane in a layout of its own. `data` starts with the layout's number."""

    size: int
    data: bytes


Lane = bytes | Laid


def place(rows: int = 1, first: int = 0, world: int = 0) -> bytes:
    return varints(world, first, rows)


def block(
    section: int = FIRST_POOL,
    rows: int = 1,
    *,
    first: int = 0,
    world: int = 0,
    kind: int = Type.BLOCK,
    flags: int = 0,
    owners: Lane = b"",
    keys: Lane = b"",
    shape: Lane = b"",
    fixed: Lane = b"",
    side: Lane = b"",
) -> Chunk:
    given = (owners, keys, shape, fixed, side)
    lanes = [lane if isinstance(lane, Laid) else Laid(len(lane), lane and b"\0" + lane) for lane in given]
    count = 2 if lanes[1].data.startswith(b"\6") else 3 if lanes[2].data.startswith(b"\3") else 5
    body = b"".join(varint(lane.size) + lane.data for lane in lanes[:count])
    decoded = sum(lane.size for lane in lanes)
    return Chunk(kind, place(rows, first, world) + body, section, flags=flags, rows=rows, decoded=decoded)


def slots(generations: bytes = u32s(0, 1, 0), alive: bytes = b"\5", world: int = 0) -> Chunk:
    return block(SLOTS, 3, world=world, fixed=generations, side=alive)


def listed(section: int, *owners: int, world: int = 0) -> Chunk:
    return block(section, len(owners), world=world, owners=u32s(*owners))


def entities(world: int = 0) -> list[Chunk]:
    """Slots 0 and 2 are alive, and 1 is free."""
    return [slots(world=world), listed(LIVE, 0, 2, world=world), listed(FREE, 1, world=world)]


def row(keys: Lane = b"", shape: Lane = b"", fixed: Lane = b"", side: Lane = b"") -> Chunk:
    return block(owners=u32s(2), keys=keys, shape=shape, fixed=fixed, side=side)


def shared(points_to: int = 0, first: int = 0) -> Chunk:
    """A shared object that is itself a shared pointer."""
    return block(SHARED, first=first, keys=text(b""), shape=varints(16, 1, Kind.SHARED, 0), side=u32s(points_to))


def attachment(data: bytes, rows: int = 1, first: int = 0, world: int = 1, number: int = 0) -> Chunk:
    return block(number, rows, first=first, world=world, kind=Type.ATTACHMENT, side=data)


MANIFEST, CATALOG, ROW = manifest(), catalog(pool()), row(fixed=b"\7")
BASE = [MANIFEST, CATALOG, *entities(), ROW]


def swapped(old: Chunk, *new: Chunk) -> bytes:
    """The base file, with other chunks in the place of one."""
    at = BASE.index(old)
    return seal([*BASE[:at], *new, *BASE[at + 1 :]])


def with_pool(entry: bytes, *blocks: Chunk) -> bytes:
    return seal([MANIFEST, catalog(entry), *entities(), *blocks])


def with_attachment(size: int, *blocks: Chunk) -> bytes:
    return seal([manifest(attachments=[text(b"a") + varint(size)]), *BASE[1:], *blocks])


def value(schema: Sequence[bytes], keys: Lane = b"", shape: Lane = b"", fixed: Lane = b"", side: Lane = b"") -> bytes:
    """A file whose one pool has one row."""
    return with_pool(pool(schema), row(keys, shape, fixed, side))


def raw_lane(lane: Laid) -> bytes:
    """A file whose one value is the bytes of this lane."""
    return value([node(Kind.ARRAY, 1, more=varint(lane.size)), U8], fixed=lane)


def column(width: int, n: int, data: bytes) -> bytes:
    return raw_lane(Laid(width * n, bytes([2, 1, width]) + data))


def streamed(shape: int, side: int, streams: dict[int, bytes], keys: bytes = b"", layout: int = 0) -> bytes:
    """A file of one keyed value, given the sizes of its lanes and its streams by number."""
    data, before = b"\3" + varint(side), -1
    for number, stream in streams.items():
        data += varints(number - before, len(stream), layout) + stream
        before = number
    return value([KEYED], keys, Laid(shape, data + b"\0"), side=Laid(side, b""))
