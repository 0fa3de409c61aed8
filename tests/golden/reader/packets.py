"""Packets that come in order. A bad one raises ValueError or RefusedError, by no listed rule."""

from .blocks import Lanes
from .cursor import Cursor, Seen, text, uint, unzigzag, varint
from .deltas import columns_of, has_rest
from .edits import read_mask
from .errors import confirm
from .hashing import h
from .schema import Kind
from .tables import Pool
from .values import RowReader, Value

_LEFT, _DESTROYED, _PIECE, _WHOLE = range(4)
_NOTHING, _REMOVED, _WHOLE_ROW, _EDITED = range(4)
_UNIT = 32

# By the number of its pool, each row of an entity.
Version = dict[int, bytes]


def _fingerprint(pool: Pool) -> int:
    parts = [varint(pool.version)]
    for node in pool.schema:
        parts += [uint(node.kind, 1), varint(node.count if node.kind == Kind.ARRAY else 0), varint(len(node.members))]
        parts += [text(member.name) + varint(member.node) for member in node.members]
        parts += [varint(len(node.enumerators)), *(text(name) + varint(value) for name, value in node.enumerators)]
    return h(b"".join(parts)) % 2**32


class Client:
    def __init__(self, known: dict[bytes, Pool]) -> None:
        self._known = known
        self._pools: dict[int, Pool] = {}
        # By subject, and then by the packet for which a record was made.
        self._versions: dict[int, dict[int, Version]] = {}
        self._units: dict[tuple[int, int], dict[int, bytes]] = {}
        self.seen: Seen = set()

    def apply(self, packet: bytes) -> None:
        confirm(packet[:2] == b"\x8a\x01", "a packet starts with its magic and its version")
        confirm(packet[-4:] == uint(h(packet[:-4]) % 2**32, 4), "a packet ends with its checksum")
        data = Cursor(packet[6:-4])
        number, _acknowledged, _tick = data.varint(), data.varint(), data.varint()
        for pool, stable_id, _, fingerprint in data.list_of(lambda d: (d.varint() // 2, d.text(), d.text(), d.uint(4))):
            self._pools[pool] = self._known[stable_id]
            confirm(fingerprint == _fingerprint(self._pools[pool]), "a pool has its fingerprint")
        subject = -1
        while data.left():
            subject += data.varint() + 1
            self._record(data, subject, number)

    def values(self, stable_id: bytes) -> dict[int, Value]:
        """By slot, the newest row of a pool."""
        number = next(number for number, pool in self._pools.items() if pool.id == stable_id)
        schema = self._pools[number].schema
        values = {}
        for subject, versions in self._versions.items():
            if number in (newest := versions[max(versions)]):
                row = Cursor(newest[number])
                fixed = row.take(schema[0].fixed_size)
                keys, shape = (row.text(), row.text()) if has_rest(schema) else (b"", b"")
                values[subject - 1] = RowReader(Lanes(b"", keys, shape, fixed, row.rest()), schema, {}, set()).row()
        return values

    def _record(self, data: Cursor, subject: int, number: int) -> None:
        kind = data.varint()
        self.seen.add(f"kind {min(kind, _WHOLE + 1)}")
        if kind == _PIECE:
            made, size, first, piece = number - data.varint(), data.varint(), data.varint(), data.text()
            units = self._units.setdefault((subject, made), {})
            units |= {first + at // _UNIT: piece[at : at + _UNIT] for at in range(0, len(piece), _UNIT)}
            if len(record := b"".join(units[unit] for unit in sorted(units))) == size:
                self._record(Cursor(record), subject, made)
            return
        if kind <= _WHOLE:
            data.varint()  # The generation.
        if kind < _PIECE:
            self._versions.pop(subject, None)
            return
        versions = self._versions.setdefault(subject, {})
        versions[number] = self._edited(data, versions[number - (kind - _WHOLE)] if kind > _WHOLE else {})

    def _edited(self, data: Cursor, base: Version) -> Version:
        rows, head = dict(base), 0
        while head % 2 == 0:
            head = data.varint()
            pool, operation = head // 8, head // 2 % 4
            if operation == _NOTHING:
                break
            self.seen.add(f"operation {operation}")
            if operation == _REMOVED:
                del rows[pool]
            else:
                rows[pool] = self._row(data, pool, rows[pool] if operation == _EDITED else None)
        return rows

    def _row(self, data: Cursor, pool: int, base: bytes | None) -> bytes:
        widths, has_tail = [], True
        if pool != 0 and (schema := self._pools[pool].schema)[0].fixed_size <= 256:
            widths, has_tail = [column.width for column in columns_of(schema)], has_rest(schema)
        if base is None:
            return data.take(sum(widths)) + (data.text() if has_tail else b"")
        old, row = Cursor(base), b""
        for width, changed in zip(widths, read_mask(data, len(widths)), strict=True):
            row += uint((old.uint(width) + (unzigzag(data.varint()) if changed else 0)) % 256**width, width)
        tail = old.rest()
        for _ in range(data.varint() if has_tail else 0):
            row += data.text()
            if copied := data.varint():
                row += tail[data.varint() :][:copied]
        return row
