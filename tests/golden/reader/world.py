"""The sections of one world, and the rules between them."""

import struct
from dataclasses import dataclass, field

from .blocks import Block, Lanes
from .cursor import Seen
from .errors import require
from .schema import Kind, Node, Schema
from .tables import Catalog, Pool
from .values import Hinted, Object, RowReader, Value

SLOTS, LIVE, FREE, SHARED, FIRST_POOL = range(5)


@dataclass
class Section:
    rows: int = 0
    owners: list[int] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    stored: list[Block] = field(default_factory=list)
    # For the hash: each block's lanes, with the key numbers of `keys`.
    blocks: list[Lanes] = field(default_factory=list)
    keys: dict[bytes, int] = field(default_factory=dict)


def _u32s(lane: bytes, rows: int) -> list[int]:
    require(len(lane) == 4 * rows, "a lane of u32 has one for each row")
    return list(struct.unpack(f"<{rows}I", lane))


class World:
    def __init__(self, catalog: Catalog, seen: Seen) -> None:
        self.catalog = catalog
        self.sections = [Section() for _ in range(FIRST_POOL + len(catalog.pools))]
        self.generations: list[int] = []
        self._alive: set[int] = set()
        self._seen = seen
        self._last_section = SLOTS
        self._highest_shared = 0

    def pools(self) -> list[tuple[Pool, Section]]:
        return list(zip(self.catalog.pools, self.sections[FIRST_POOL:], strict=True))

    def add(self, block: Block) -> None:
        require(block.section < len(self.sections), "a block's section exists")
        if block.section != SHARED:
            require(block.section >= self._last_section, "sections are in order")
            self._last_section = block.section
        section = self.sections[block.section]
        require(block.first_row == section.rows, "a section's blocks follow on")
        if section.rows:
            self._seen.add(f"several blocks in section {min(block.section, FIRST_POOL)}")
        section.rows += block.rows
        section.stored.append(block)
        section.blocks.append(block.lanes)
        if block.section == SLOTS:
            self._add_slots(block)
        elif block.section in (LIVE, FREE):
            block.lanes.require_only("owners")
            section.owners += _u32s(block.lanes.owners, block.rows)
        elif block.section == SHARED:
            self._add_shared(block)
        else:
            self._add_pool(block)

    def _add_slots(self, block: Block) -> None:
        block.lanes.require_only("fixed", "side")
        require(block.first_row % 8 == 0, "a block of slots starts at a multiple of 8")
        self.generations += _u32s(block.lanes.fixed, block.rows)
        require(len(block.lanes.side) == (block.rows + 7) // 8, "each slot has an alive bit")
        bits = int.from_bytes(block.lanes.side, "little")
        require(bits >> block.rows == 0, "bits past the last slot are 0")
        self._alive.update(block.first_row + row for row in range(block.rows) if bits >> row & 1)

    def _add_values(self, block: Block, schema: Schema) -> bool:
        """Says whether any of them points to a shared object."""
        section = self.sections[block.section]
        reader = RowReader(block.lanes, schema, section.keys, self._seen)
        require(len(reader.keys) <= len(block.lanes.shape) // 2, "a block has no more keys than its shape can use")
        section.values += [reader.row() for _ in range(block.rows)]
        reader.finish()
        section.blocks[-1] = block.lanes._replace(shape=bytes(reader.renumbered_shape))
        highest = max((number for _, _, number in reader.pointers), default=0)
        self._highest_shared = max(self._highest_shared, highest)
        return highest != 0

    def _add_shared(self, block: Block) -> None:
        block.lanes.require_only("keys", "shape", "side")
        self._add_values(block, [Node(Kind.KEYED)])
        for row in self.sections[SHARED].values[block.first_row :]:
            value = row.value if isinstance(row, Hinted) else row
            require(isinstance(value, Object) and len(value.members) == 1, "a shared row is an object of one member")

    def _add_pool(self, block: Block) -> None:
        pool = self.catalog.pools[block.section - FIRST_POOL]
        self.sections[block.section].owners += _u32s(block.lanes.owners, 0 if pool.resource else block.rows)
        if self._add_values(block, pool.schema):
            self._check_shared()

    def _check_shared(self) -> None:
        require(self._highest_shared <= self.sections[SHARED].rows, "the shared objects named so far have come")

    def finish(self) -> None:
        catalog = self.catalog
        rows = [catalog.slots, catalog.live, catalog.free, self.sections[SHARED].rows]
        rows += [pool.rows for pool in catalog.pools]
        require([section.rows for section in self.sections] == rows, "a section's blocks add up to its rows")
        self._check_shared()
        live, free = self.sections[LIVE].owners, self.sections[FREE].owners
        require(all(slot < catalog.slots for slot in live + free), "a listed slot exists")
        require(len(set(live + free)) == len(live + free), "a slot is listed once")
        require(set(live) == self._alive, "the live order has the slots that are alive")
        for _, section in self.pools():
            require(self._alive.issuperset(section.owners), "an owner is alive")
            require(len(set(section.owners)) == len(section.owners), "a slot owns one row of a pool")
