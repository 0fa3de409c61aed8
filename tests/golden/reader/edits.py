"""The three things of which a delta's body is made: runs, edits and tables."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from .columns import read_column
from .cursor import Cursor, Seen, unzigzag

T = TypeVar("T")
_BATCH_ROWS = 32768
_FILTERED_ROWS = 48


class Run(NamedTuple):
    fresh: int
    copied: int
    start: int


class Column(NamedTuple):
    width: int
    is_float: bool = False


def read_runs(body: Cursor, seen: Seen) -> list[Run]:
    count = body.varint()
    fresh, copied = ([body.varint() for _ in range(count)] for _ in range(2))
    runs, end = [], [0, 0]
    for new, old in zip(fresh, copied, strict=True):
        start = 0
        if old:
            jump = body.varint()
            seen.add(f"jump from end {jump % 2}")
            start = end[jump % 2] + unzigzag(jump // 2)
            end = [start + old, end[0]]
        runs.append(Run(new, old, start))
    return runs


def fresh_in(runs: list[Run]) -> int:
    return sum(run.fresh for run in runs)


def follow(runs: list[Run], base: Sequence[T], fresh: Sequence[T]) -> list[T]:
    out: list[T] = []
    taken = 0
    for run in runs:
        out += [*fresh[taken : taken + run.fresh], *base[run.start : run.start + run.copied]]
        taken += run.fresh
    return out


def read_edit(body: Cursor, base: bytes, seen: Seen) -> bytes:
    runs = read_runs(body, seen)
    return bytes(follow(runs, base, body.take(fresh_in(runs))))


def read_mask(body: Cursor, columns: int) -> list[bool]:
    bits = body.uint((columns + 7) // 8)
    return [bool(bits >> column & 1) for column in range(columns)]


def read_table(body: Cursor, columns: list[Column], rows: int, seen: Seen) -> list[list[int]]:
    def numbers(column: Column, count: int) -> list[int]:
        seen.add("filtered table" if count >= _FILTERED_ROWS else "short table")
        if count >= _FILTERED_ROWS:
            return read_column(body, column.width, count, set())
        return [body.uint(column.width) if column.is_float else body.varint() for _ in range(count)]

    table: list[list[int]] = []
    while count := min(rows - len(table), _BATCH_ROWS):
        given = zip(columns, read_mask(body, len(columns)), strict=True)
        table += map(list, zip(*[numbers(c, count) if is_set else [0] * count for c, is_set in given], strict=True))
    return table


def read_u32s(body: Cursor, rows: int, seen: Seen) -> list[int]:
    return [row[0] for row in read_table(body, [Column(4)], rows, seen)]
