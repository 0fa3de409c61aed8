"""Blocks and lanes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .columns import read_columns
from .cursor import Cursor, Seen, uint
from .errors import require
from .frame import RANKED, Chunk, Record, place
from .paths import read_paths
from .segments import decompress
from .streams import read_streams

_LAYOUTS = _PLAIN, _ALIGNED, _COLUMNS, _STREAMS, _MORE_COLUMNS, _PATHS = 0, 1, 2, 3, 5, 6


class Lanes(NamedTuple):
    owners: bytes = b""
    keys: bytes = b""
    shape: bytes = b""
    fixed: bytes = b""
    side: bytes = b""

    def require_only(self, *names: str) -> None:
        others = (lane for name, lane in zip(self._fields, self, strict=True) if name not in names)
        require(not any(others), "a section has only its own lanes")


@dataclass(frozen=True)
class Block:
    section: int
    world: int
    first_row: int
    rows: int
    lanes: Lanes


def join(parts: list[Lanes]) -> Lanes:
    return Lanes(*(b"".join(lane) for lane in zip(Lanes(), *parts, strict=True)))


def _lanes(body: Cursor, chunk: Chunk, seen: Seen) -> Lanes:
    lanes: list[bytes] = []
    left = chunk.decoded_size

    def size_of_next() -> int:
        nonlocal left
        size = body.varint()
        left -= size
        require(left >= 0, "the lanes are no more than the decoded size")
        return size

    while len(lanes) < len(Lanes._fields):
        size = size_of_next()
        if size == 0:
            lanes.append(b"")
            continue
        layout = body.uint(1)
        require(layout in _LAYOUTS, "a lane's layout is known", "newer")
        seen.add(f"layout {layout}")
        if layout == _PLAIN:
            lanes.append(body.take(size))
        elif layout == _ALIGNED:
            skipped = body.uint(1)
            require(skipped <= 15, "an aligned lane skips at most 15 bytes")
            body.take(skipped)
            lanes.append(body.take(size))
        elif layout in (_COLUMNS, _MORE_COLUMNS):
            lanes.append(read_columns(body, size, layout == _MORE_COLUMNS, seen))
        elif layout == _PATHS:
            require(Lanes._fields[len(lanes)] == "keys", "only the keys lane has paths")
            keys, shape, side = read_paths(body, (size, size_of_next(), size_of_next()), seen)
            lanes += [keys, shape, b"", side]
        else:
            require(Lanes._fields[len(lanes)] == "shape", "only the shape lane has streams")
            shape, side = read_streams(body, size, size_of_next(), seen)
            lanes += [shape, b"", side]
    require(left == 0, "the lanes are no less than the decoded size")
    require(body.left() == 0, "a body is the five lanes and nothing more")
    return Lanes(*lanes)


def _slots(ranks: bytes, live_order: Sequence[int]) -> bytes:
    data, slots = Cursor(ranks), b""
    while data.left():
        rank = data.uint(4)
        require(rank < len(live_order), "a rank is within the live order")
        slots += uint(live_order[rank], 4)
    return slots


def read_block(record: Record, seen: Seen, live_order: Sequence[int] = ()) -> Block:
    places, parts = set(), []
    for chunk in record:
        payload = Cursor(chunk.payload)
        places.add(place(payload))
        parts.append(_lanes(Cursor(decompress(payload.rest(), chunk.codec, chunk.decoded_size)), chunk, seen))
        if chunk.flags & RANKED:
            seen.add("ranks")
            parts[-1] = parts[-1]._replace(owners=_slots(parts[-1].owners, live_order))
    require(len(places) == 1, "every chunk of a block has its place")
    world, first_row, rows = places.pop()
    return Block(record[0].section, world, first_row, rows, join(parts))
