"""The manifest and catalogs."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from .cursor import Cursor, unzigzag
from .errors import require
from .past import OF_PAST, is_aside, is_marks
from .schema import HAS_HINTS, Schema, read_schema

T = TypeVar("T")


@dataclass(frozen=True)
class Migration:
    owner: bytes
    id: bytes
    order: int


@dataclass(frozen=True)
class WorldEntry:
    entities: int
    migrations: list[Migration]


@dataclass(frozen=True)
class Manifest:
    metadata: dict[bytes, bytes]
    plugins: dict[bytes, bytes]
    worlds: dict[bytes, WorldEntry]
    attachment_sizes: dict[bytes, int]


@dataclass(frozen=True)
class Pool:
    id: bytes
    instance: bytes
    resource: bool
    references_unknown: bool
    marks: bool
    owner: bytes
    version: int
    rows: int
    holes: list[int]
    role: int
    role_field: bytes
    schema: Schema


@dataclass(frozen=True)
class Catalog:
    slots: int
    live: int
    free: int
    unused: int
    pools: list[Pool]


def _by_name(entries: list[tuple[bytes, T]]) -> dict[bytes, T]:
    by_name = dict(entries)
    require(len(by_name) == len(entries), "the manifest's names are distinct")
    return by_name


def _world(data: Cursor) -> tuple[bytes, WorldEntry]:
    name, entities = data.text(), data.varint()
    return name, WorldEntry(entities, data.list_of(lambda d: Migration(d.text(), d.text(), unzigzag(d.varint32()))))


def read_manifest(data: Cursor) -> Manifest:
    manifest = Manifest(
        metadata=_by_name(data.list_of(lambda d: (d.text(), d.text()))),
        plugins=_by_name(data.frames(lambda d: (d.text(), d.text()))),
        worlds=_by_name(data.frames(_world)),
        attachment_sizes=_by_name(data.frames(lambda d: (d.text(), d.varint()))),
    )
    require(len(manifest.worlds) >= 1, "a file has a world")
    return manifest


def _pool(data: Cursor) -> Pool:
    key = data.list_of(Cursor.text)
    require(len(key) <= 2, "a pool's key has at most two parts", "newer")
    stable_id, instance, *_ = [*key, b"", b""]
    require(stable_id != b"" and b"#" not in stable_id, "a stable id is not empty and has no #")
    flags = data.flags(3 | OF_PAST | HAS_HINTS)
    marks = is_marks(stable_id, instance, bool(flags & 1))
    known = marks or is_aside(stable_id, instance)
    require(known or not flags & OF_PAST, "a pool about migrations has a known name", "newer")
    return Pool(
        id=stable_id,
        instance=instance,
        resource=bool(flags & 1),
        references_unknown=bool(flags & 2),
        marks=marks,
        owner=data.text(),
        version=data.varint32(),
        rows=data.varint32(),
        holes=data.list_of(Cursor.varint32),
        role=data.varint(),
        role_field=data.text(),
        schema=read_schema(data, bool(flags & HAS_HINTS)),
    )


def _check(pool: Pool, live: int) -> None:
    require(pool.role <= 255, "a role is at most 255")
    if pool.resource:
        require(pool.rows == 1 and not pool.holes, "a resource has one row and no holes")
        return
    places = pool.rows + len(pool.holes)
    require(pool.rows <= live, "a pool has no more rows than there are entities")
    require(places >= 1, "a pool has a row or a hole")
    require(len(set(pool.holes)) == len(pool.holes), "holes are distinct")
    require(all(hole < places for hole in pool.holes), "a hole is below the number of places")


def read_catalog(data: Cursor) -> Catalog:
    catalog = Catalog(data.varint32(), data.varint32(), data.varint32(), data.varint32(), data.frames(_pool))
    require(catalog.live + catalog.free <= catalog.slots, "the live and the free fit the slots")
    require(catalog.unused <= catalog.free, "the unused are among the free")
    for pool in catalog.pools:
        _check(pool, catalog.live)
    keys = [(pool.resource, pool.id, pool.instance) for pool in catalog.pools]
    require(all(a < b for a, b in pairwise(keys)), "pools are in strictly ascending order")
    return catalog
