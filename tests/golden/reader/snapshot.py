"""A whole file: the order of its records, and its attachments."""

from dataclasses import dataclass

from .blocks import read_block
from .cursor import Cursor, Seen
from .errors import require
from .frame import Frame, Record, Type, table
from .tables import Manifest, read_catalog, read_manifest
from .world import LIVE, World

_ROW_BYTES = 65536


@dataclass(frozen=True)
class Snapshot:
    manifest: Manifest
    worlds: dict[bytes, World]
    attachments: dict[bytes, bytes]
    seen: Seen
    minor: int
    # The bytes of the manifest, and of each catalog.
    tables: list[bytes]


class _Records:
    def __init__(self, frame: Frame) -> None:
        self._records = frame.records()
        self.ahead = next(self._records, None)
        self.tables: list[bytes] = []

    def next_is(self, kind: Type) -> bool:
        return self.ahead is not None and self.ahead[0].type == kind

    def take(self, kind: Type, section: int | None = None) -> Record:
        record = self.ahead or []
        require(self.next_is(kind) and section in (None, record[0].section), "records are in order")
        self.ahead = next(self._records, None)
        return record

    def take_table(self, kind: Type, section: int | None = None) -> Cursor:
        self.tables.append(table(self.take(kind, section)))
        return Cursor(self.tables[-1])


def _world(records: _Records, number: int, entities: int, seen: Seen) -> World:
    world = World(read_catalog(records.take_table(Type.CATALOG, number)), seen)
    require(world.catalog.live == entities, "the manifest and the catalog agree on the entities")
    while records.next_is(Type.BLOCK):
        block = read_block(records.take(Type.BLOCK), seen, world.sections[LIVE].owners)
        require(block.world == number, "a block names its world")
        world.add(block)
    world.finish()
    return world


def _attachment(records: _Records, number: int, size: int, worlds: int, seen: Seen) -> bytes:
    data = b""
    while len(data) < size:
        block = read_block(records.take(Type.ATTACHMENT, number), seen)
        require(block.world == worlds, "an attachment's world is the number of worlds")
        require(block.first_row * _ROW_BYTES == len(data), "an attachment's blocks follow on")
        require(len(data) + (block.rows - 1) * _ROW_BYTES < size, "an attachment's blocks add up to its rows")
        block.lanes.require_only("side")
        require(
            len(block.lanes.side) == min(block.rows * _ROW_BYTES, size - len(data)), "an attachment's rows are full"
        )
        data += block.lanes.side
    return data


def read(data: bytes) -> Snapshot:
    """Checks and decodes all of a file, or raises RefusedError."""
    seen: Seen = set()
    records = _Records(Frame(data, seen))
    manifest = read_manifest(records.take_table(Type.MANIFEST))
    worlds = {
        name: _world(records, number, entry.entities, seen)
        for number, (name, entry) in enumerate(manifest.worlds.items())
    }
    attachments = {
        name: _attachment(records, number, size, len(worlds), seen)
        for number, (name, size) in enumerate(manifest.attachment_sizes.items())
    }
    require(records.ahead is None, "the index follows the last attachment")
    return Snapshot(manifest, worlds, attachments, seen, int.from_bytes(data[10:12], "little"), records.tables)
