"""Deltas. A bad one raises ValueError or RefusedError, by no listed rule."""

import struct

from .blocks import Lanes
from .cursor import Cursor, Seen, text, uint, unzigzag
from .edits import Column, Run, follow, fresh_in, read_edit, read_mask, read_runs, read_table, read_u32s
from .errors import confirm
from .hashing import h
from .schema import SCALAR_SIZES, Kind, Schema
from .segments import decompress
from .snapshot import read
from .state import (
    Rows,
    State,
    WorldState,
    as_one_block,
    catalog_with,
    manifest_with,
    outline,
    schemas,
    state_id,
    state_of,
    walked,
)
from .tables import Pool, read_catalog, read_manifest
from .world import FIRST_POOL, FREE, LIVE, SHARED, SLOTS

_NOTHING, _EDITS, _WHOLE = range(3)
_UNCHANGED, _SAME_ORDER, _OWN_RUNS, _EARLIER_RUNS = range(4)
_ZSTD = 2
_WIDEST_TABLE = 256
_HAVE_REST = {Kind.STRING, Kind.LIST, Kind.OPTIONAL, Kind.VARIANT, Kind.KEYED, Kind.OPAQUE}


def _leaves(schema: Schema, number: int = 0) -> list[Kind]:
    """The kinds of all that a row holds by value, in order."""
    node = schema[number]
    if Kind.ENUMERATION <= node.kind <= Kind.ARRAY:
        return [kind for member in node.members for kind in _leaves(schema, member.node)] * node.count
    return [node.kind]


def has_rest(schema: Schema) -> bool:
    return bool(_HAVE_REST.intersection(_leaves(schema)))


def columns_of(schema: Schema) -> list[Column]:
    columns = []
    for kind in _leaves(schema):
        if kind == Kind.ENTITY:
            columns += [Column(4), Column(4)]
        elif kind in SCALAR_SIZES:
            columns.append(Column(SCALAR_SIZES[kind], kind in (Kind.F32, Kind.F64)))
    return columns


class _WorldPatch:
    """Reads the sections of one world, in order."""

    def __init__(self, body: Cursor, seen: Seen) -> None:
        self._body = body
        self._seen = seen
        # By section: the runs and the fresh owners.
        self._orders: list[tuple[list[Run], list[int]]] = []

    def section(self, base: Rows, holes: list[int], schema: Schema | None, owned: bool) -> tuple[Rows, list[int]]:
        body, seen, number = self._body, self._seen, len(self._orders)
        order, holes_differ = divmod(body.varint(), 2)
        seen.add(f"order {min(order, _EARLIER_RUNS)}")
        if holes_differ:
            seen.add("edited holes")
            runs = read_runs(body, seen)
            holes = follow(runs, holes, read_u32s(body, fresh_in(runs), seen))
        runs, fresh_owners = self._order(order, base.count, owned)
        self._orders.append((runs, fresh_owners))
        if order == _UNCHANGED:
            return base, holes

        numbered = schema is not None and any(node.kind in (Kind.KEYED, Kind.SHARED) for node in schema)
        old = self._repointed(base, schema) if schema and numbered else base.lanes
        owners = follow(runs, [slot for (slot,) in struct.iter_unpack("<I", old.owners)], fresh_owners)
        columns = columns_of(schema) if schema else [Column(4)] * (number == SLOTS)
        new = Lanes(owners=b"".join(uint(slot, 4) for slot in owners), fixed=self._fixed(old.fixed, columns, runs))
        if numbered:
            keys = body.list_of(Cursor.text)
            seen.update(["new keys"] if keys and old.keys else [])
            new = new._replace(keys=old.keys + b"".join(map(text, keys)))
        if schema and has_rest(schema):
            new = new._replace(shape=read_edit(body, old.shape, seen), side=read_edit(body, old.side, seen))
        if number == SLOTS:
            new = new._replace(side=read_edit(body, old.side, seen))
        body.list_of(lambda d: (d.varint(), d.varint(), d.varint()))  # The cut into blocks is no part of the state.
        return as_one_block([Rows(sum(run.fresh + run.copied for run in runs), new)], schema), holes

    def _order(self, order: int, base_rows: int, owned: bool) -> tuple[list[Run], list[int]]:
        if order in (_UNCHANGED, _SAME_ORDER):
            return [Run(0, base_rows, 0)], []
        if order >= _EARLIER_RUNS:
            return self._orders[order - _EARLIER_RUNS]
        runs = read_runs(self._body, self._seen)
        return runs, read_u32s(self._body, fresh_in(runs), self._seen) if owned else []

    def _repointed(self, base: Rows, schema: Schema) -> Lanes:
        numbers = {0: 0}
        runs = self._orders[SHARED][0]
        for new, old in enumerate(follow(runs, range(1, 2**32), [-1] * fresh_in(runs)), start=1):
            numbers[old] = new
        lanes = {"fixed": bytearray(base.lanes.fixed), "side": bytearray(base.lanes.side)}
        for lane, at, number in walked(base, schema).pointers:
            self._seen.update(["moved object"] if numbers.get(number, number) != number else [])
            lanes[lane][at : at + 4] = uint(numbers.get(number, 0xFFFFFFFF), 4)
        return base.lanes._replace(fixed=bytes(lanes["fixed"]), side=bytes(lanes["side"]))

    def _fixed(self, base: bytes, columns: list[Column], runs: list[Run]) -> bytes:
        body, seen = self._body, self._seen
        size = sum(column.width for column in columns)
        if size == 0:
            return b""
        if size > _WIDEST_TABLE:
            seen.add("wide rows")
            return read_edit(body, base, seen)
        lane = Cursor(base)
        old = [[lane.uint(column.width) for column in columns] for _ in range(len(base) // size)]
        rows = follow(runs, old, read_table(body, columns, fresh_in(runs), seen))
        if changed := body.varint():
            gaps, stepped = read_u32s(body, changed, seen), read_mask(body, len(columns))
            seen.update("stepped column" if is_stepped else "plain column" for is_stepped in stepped)
            as_stored = [Column(c.width) if is_stepped else c for c, is_stepped in zip(columns, stepped, strict=True)]
            at = -1
            for gap, numbers in zip(gaps, read_table(body, as_stored, changed, seen), strict=True):
                at += gap + 1
                rows[at] = [
                    (before + unzigzag(number)) % 256**column.width if is_stepped else number
                    for before, number, column, is_stepped in zip(rows[at], numbers, columns, stepped, strict=True)
                ]
        return b"".join(uint(n, column.width) for row in rows for n, column in zip(row, columns, strict=True))


def _identity(pool: Pool) -> object:
    return pool.resource, pool.id, pool.instance, pool.schema


def _world(body: Cursor, base: WorldState | None, outlined: bytes, seen: Seen) -> WorldState:
    catalog = read_catalog(Cursor(outlined))
    old_pools = (
        list(zip(read_catalog(Cursor(base.catalog)).pools, base.sections[FIRST_POOL:], strict=True)) if base else []
    )
    bases: list[tuple[Rows, list[int]]] = [(base.sections[n] if base else Rows(), []) for n in range(FIRST_POOL)]
    for pool in catalog.pools:
        alike = ((rows, old.holes) for old, rows in old_pools if _identity(old) == _identity(pool))
        bases.append(next(alike, (Rows(), [])))
    owned = [False, True, True, False, *(not pool.resource for pool in catalog.pools)]

    unused = body.varint32()
    reader = _WorldPatch(body, seen)
    read_now = [
        reader.section(*old, schema, has_owners)
        for old, schema, has_owners in zip(bases, schemas(catalog), owned, strict=True)
    ]
    sections = [rows for rows, _ in read_now]
    counts = [sections[SLOTS].count, sections[LIVE].count, sections[FREE].count, unused]
    pools = [(rows.count, holes) for rows, holes in read_now[FIRST_POOL:]]
    return WorldState(catalog_with(outlined, counts, pools), sections)


def _edited(base: State, body: Cursor, seen: Seen) -> State:
    tables = Cursor(read_edit(body, outline(base), seen))
    minor, outlined = tables.uint(1), tables.text()
    manifest = read_manifest(Cursor(outlined))
    worlds = {name: _world(body, base.worlds.get(name), tables.text(), seen) for name in manifest.worlds}
    attachments = {name: read_edit(body, base.attachments.get(name, b""), seen) for name in manifest.attachment_sizes}
    confirm(body.left() == 0, "a body ends with its last attachment")
    entities = [world.sections[LIVE].count for world in worlds.values()]
    return State(minor, manifest_with(outlined, entities), worlds, attachments)


def patch(base: State, delta: bytes, seen: Seen) -> State:
    data = Cursor(delta)
    confirm(data.take(4) == b"\x89DLT", "a delta starts with its magic")
    form, base_id, result_id, payload = data.uint(1), data.uint(8), data.uint(8), Cursor(data.text())
    confirm(data.rest() == uint(h(delta[:-8]), 8), "a delta ends with its checksum")
    confirm(state_id(base) == base_id, "the base is the one that the delta names")
    seen.add(f"form {form}")
    result = base
    if form == _EDITS:
        size = payload.varint()
        result = _edited(base, Cursor(decompress(payload.rest(), _ZSTD, size)), seen)
    elif form == _WHOLE:
        result = state_of(read(payload.rest()))
    confirm(state_id(result) == result_id, "the result is the one that the delta names")
    return result
