"""The hash."""

import xxhash

from .blocks import Lanes, join
from .cursor import text, uint
from .snapshot import Snapshot
from .world import FREE, SHARED, SLOTS, Section, World


def h(data: bytes) -> int:
    return int(xxhash.xxh3_64_intdigest(data))


def digest(rows: int, lanes: Lanes) -> bytes:
    return uint(rows, 8) + b"".join(uint(h(lane), 8) for lane in lanes)


def _digest(section: Section) -> bytes:
    return digest(section.rows, join(section.blocks)._replace(keys=b"".join(map(text, section.keys))))


def world_hash(world: World) -> int:
    parts = [_digest(world.sections[SLOTS]), _digest(world.sections[FREE])]
    for pool, section in world.pools():
        if section.rows and not pool.marks:
            parts += [uint(pool.resource, 1), text(pool.id), text(pool.instance), _digest(section)]
    return h(b"".join([*parts, _digest(world.sections[SHARED])]))


def file_hash(snapshot: Snapshot) -> int:
    hashes = sorted((name, world_hash(world)) for name, world in snapshot.worlds.items())
    if len(hashes) == 1:
        return hashes[0][1]
    return h(b"".join(text(name) + uint(value, 8) for name, value in hashes))
