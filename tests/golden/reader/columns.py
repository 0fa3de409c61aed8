"""Planes, filters and the columns layout."""

import struct
from collections.abc import Callable

from .cursor import Cursor, Seen, signed, uint, unzigzag
from .errors import require


class _Column:
    """Decodes a column and those nested in it, which all have one width."""

    def __init__(self, data: Cursor, width: int, later: bool, seen: Seen) -> None:
        self._later = later
        self._in_dictionary = False
        self._data = data
        self._width = width
        self._seen = seen
        self._depth = 0

    def read(self, n: int) -> list[int]:
        filters = [self._whole, self._planes, self._delta, self._common, self._run, self._steps, self._grid]
        filters += [self._decimal, self._dictionary] if self._later else []
        require(self._depth < 4, "columns nest at most four deep")
        number = self._data.uint(1)
        require(number < len(filters), "a filter is known")
        if n:
            self._seen.update((f"filter {number}", f"filter {number} width {self._width}"))
        self._depth += 1
        values = filters[number](n)
        self._depth -= 1
        return [value % (1 << 8 * self._width) for value in values]

    def _plane(self, n: int) -> bytes:
        bits = self._data.uint(1)
        require(bits in (0, 1, 2, 4, 8), "a plane has 0, 1, 2, 4 or 8 bits")
        if n:
            self._seen.add(f"plane bits {bits}")
        if bits == 8:
            return self._data.take(n)
        base = self._data.uint(1)
        if bits == 0:
            return bytes([base]) * n
        m = (n * bits + 7) // 8
        packed = self._data.take(m)
        return bytes((base + ((packed[i % m] >> (bits * (i // m))) & (2**bits - 1))) % 256 for i in range(n))

    def _codes(self, n: int, highest: int) -> tuple[bytes, Callable[[], int]]:
        """The codes, and a function that gives the next stray."""
        codes = self._plane(n)
        require(max(codes, default=0) <= highest, "a code is in its filter's range")
        return codes, iter(self.read(codes.count(0))).__next__

    def _whole(self, n: int) -> list[int]:
        return [self._data.uint(self._width) for _ in range(n)]

    def _planes(self, n: int) -> list[int]:
        planes = [self._plane(n) for _ in range(self._width)]
        return [int.from_bytes(bytes(value), "little") for value in zip(*planes, strict=True)]

    def _delta(self, n: int) -> list[int]:
        require(n >= 1, "a delta column has a value")
        values = self._whole(1)
        for difference in self.read(n - 1):
            values.append(values[-1] + unzigzag(difference))
        return values

    def _common(self, n: int) -> list[int]:
        size = self._data.uint(1)
        require(size <= 15, "a table of common values has at most 15")
        table = self._whole(size)
        codes, stray = self._codes(n, size)
        return [table[code - 1] if code else stray() for code in codes]

    def _run(self, n: int) -> list[int]:
        start = self._data.uint(self._width)
        codes, stray = self._codes(n, 1)
        return [start + i if code else stray() for i, code in enumerate(codes)]

    def _steps(self, n: int) -> list[int]:
        codes, stray = self._codes(n, 255)
        values = [0, 0]
        for code in codes:
            if code == 0:
                values.append(stray())
            else:
                values.append(values[-1] + code if code < 128 else values[-2] + code - 128)
        return values[2:]

    def _grid(self, n: int) -> list[int]:
        require(self._width in (4, 8), "a grid is 4 or 8 bytes wide")
        shift = self._data.uint(1)
        require(shift <= 30, "a grid's shift is at most 30")
        codes, stray = self._codes(n, 1)
        form, bound = ("<f", 2**24) if self._width == 4 else ("<d", 2**31)
        points = [signed(k, self._width) for k in self.read(codes.count(1))]
        require(all(abs(k) < bound for k in points), "a grid's numbers are in range")
        floats = (int.from_bytes(struct.pack(form, k / 2**shift), "little") for k in points)
        return [next(floats) if code else stray() for code in codes]

    def _decimal(self, n: int) -> list[int]:
        require(self._width in (4, 8), "a decimal float is 4 or 8 bytes wide")
        places = self._data.uint(1)
        require(places <= 18, "a decimal float has at most 18 places")
        codes, stray = self._codes(n, 1)
        wholes = [signed(k, self._width) for k in self.read(codes.count(1))]
        require(all(abs(k) < 2**31 for k in wholes), "the numbers of decimal floats are in range")
        form = "<f" if self._width == 4 else "<d"
        floats = (int.from_bytes(struct.pack(form, k / 10**places), "little") for k in wholes)
        return [next(floats) if code else stray() for code in codes]

    def _dictionary(self, n: int) -> list[int]:
        require(self._depth == 1 and not self._in_dictionary, "a dictionary is not nested")
        size = self._data.varint()
        require(size <= n, "a dictionary is no longer than its column")
        self._in_dictionary, self._depth = True, 0
        table, places = self.read(size), self.read(n)
        require(all(place < size for place in places), "a place is within its dictionary")
        return [table[place] for place in places]


def read_column(data: Cursor, width: int, rows: int, seen: Seen) -> list[int]:
    """One that may have any filter."""
    return _Column(data, width, True, seen).read(rows)


def read_columns(data: Cursor, size: int, later: bool, seen: Seen) -> bytes:
    count = data.varint()
    require(1 <= count <= 256, "a lane has 1 to 256 columns")
    widths = data.take(count)
    require(set(widths) <= {1, 2, 4, 8}, "a column is 1, 2, 4 or 8 bytes wide")
    require(sum(widths) <= size, "the stride is at most the lane's size")
    n, tail = divmod(size, sum(widths))
    if tail:
        seen.add("columns with a tail")
    columns = [[uint(value, width) for value in _Column(data, width, later, seen).read(n)] for width in widths]
    return b"".join(b"".join(row) for row in zip(*columns, strict=True)) + data.take(tail)
