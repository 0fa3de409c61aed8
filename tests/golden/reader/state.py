"""All that a snapshot holds, with each section as one block: the state id, and the outline."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .blocks import Lanes, join
from .cursor import Cursor, text, uint, varint
from .hashing import digest, h
from .schema import Kind, Node, Schema
from .snapshot import Snapshot
from .tables import Catalog, read_catalog
from .values import RowReader
from .world import SHARED


@dataclass(frozen=True)
class Rows:
    count: int = 0
    lanes: Lanes = field(default_factory=Lanes)


@dataclass(frozen=True)
class WorldState:
    catalog: bytes
    sections: list[Rows]


@dataclass(frozen=True)
class State:
    minor: int
    manifest: bytes
    worlds: dict[bytes, WorldState]
    attachments: dict[bytes, bytes]


def schemas(catalog: Catalog) -> list[Schema | None]:
    """Those of the sections."""
    return [*[None] * SHARED, [Node(Kind.KEYED)], *(pool.schema for pool in catalog.pools)]


def walked(rows: Rows, schema: Schema) -> RowReader:
    reader = RowReader(rows.lanes, schema, {}, set())
    for _ in range(rows.count):
        reader.row()
    reader.finish()
    return reader


def as_one_block(blocks: list[Rows], schema: Schema | None) -> Rows:
    """Numbers the keys, those of hints too, by first use."""
    keys: dict[bytes, int] = {}
    parts = []
    for block in blocks:
        old, shape, at = block.lanes.shape, b"", 0
        for start, end, key in walked(block, schema).key_numbers if schema else []:
            shape += old[at:start] + varint(keys.setdefault(key, len(keys) + 1))
            at = end
        parts.append(block.lanes._replace(shape=shape + old[at:]))
    return Rows(sum(block.count for block in blocks), join(parts)._replace(keys=b"".join(map(text, keys))))


def state_of(snapshot: Snapshot) -> State:
    """The file's tables must be as ecsnap writes them."""
    worlds = {}
    for (name, world), catalog in zip(snapshot.worlds.items(), snapshot.tables[1:], strict=True):
        sections = [
            as_one_block([Rows(block.rows, block.lanes) for block in section.stored], schema)
            for section, schema in zip(world.sections, schemas(world.catalog), strict=True)
        ]
        worlds[name] = WorldState(catalog, sections)
    return State(min(snapshot.minor, 1), snapshot.tables[0], worlds, snapshot.attachments)


def state_id(state: State) -> int:
    parts = [uint(state.minor, 1), uint(h(state.manifest), 8)]
    for world in state.worlds.values():
        parts += [uint(h(world.catalog), 8), *(digest(rows.count, rows.lanes) for rows in world.sections)]
    return h(b"".join(parts + [uint(h(data), 8) for data in state.attachments.values()]))


def _read_by(data: Cursor, read: Callable[[], object]) -> bytes:
    start = data.at
    read()
    return data.data[start : data.at]


def manifest_with(manifest: bytes, entities: list[int]) -> bytes:
    data = Cursor(manifest)
    out = _read_by(data, lambda: (data.list_of(lambda d: (d.text(), d.text())), data.list_of(Cursor.text)))
    out += varint(len(entities))
    for entry, count in zip(data.frames(lambda d: d), entities, strict=True):
        name, _ = entry.text(), entry.varint()
        out += text(text(name) + varint(count) + entry.rest())
    return out + data.rest()


def catalog_with(catalog: bytes, counts: list[int], pools: list[tuple[int, list[int]]]) -> bytes:
    """`counts` are the first four fields, and `pools` the rows and the holes of each pool."""

    def pool_with(entry: Cursor, rows: int, holes: list[int]) -> bytes:
        head = _read_by(entry, lambda: (entry.list_of(Cursor.text), entry.varint(), entry.text(), entry.varint()))
        entry.varint()
        entry.list_of(Cursor.varint)
        return text(head + b"".join(map(varint, [rows, len(holes), *holes])) + entry.rest())

    data = Cursor(catalog)
    for _ in counts:
        data.varint()
    entries = (pool_with(entry, *pool) for entry, pool in zip(data.frames(lambda d: d), pools, strict=True))
    return b"".join([*map(varint, [*counts, len(pools)]), *entries])


def outline(state: State) -> bytes:
    out = uint(state.minor, 1) + text(manifest_with(state.manifest, [1] * len(state.worlds)))
    for world in state.worlds.values():
        pools = read_catalog(Cursor(world.catalog)).pools
        out += text(catalog_with(world.catalog, [1, 1, 0, 0], [(1, []) for _ in pools]))
    return out
