"""Reads a column of any library's table, and finds what it changes.

A trip through a data frame alters values that nobody has touched: pandas makes floats of integers beside a null, DuckDB
drops nanoseconds, and a table has a null where a keyed row lacks a member. So each cell is compared with the cell that
the pool itself gives, and what is unchanged stays as it is stored.
"""

import datetime
import math
from collections.abc import Mapping
from typing import NamedTuple

from ._errors import Error, NotFoundError
from ._pool import Pool
from ._values import EntityLike, Value, simplified

ABSENT: Value = object()
"""Stands for a value that a row does not have."""
_EXACT_FLOATS = 2**53


def _arrow() -> Value:
    try:
        import pyarrow
    except ImportError as missing:
        raise ImportError("set_column needs pyarrow to read a data frame; a dict of lists needs nothing") from missing
    return pyarrow


def _is_nan(value: Value) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _plain(cell: Value) -> Value:
    """Takes numpy's arrays and scalars, pandas's nulls and DuckDB's intervals out of a cell."""
    if type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if type(cell).__name__ == "MonthDayNano" and cell.months == 0:
        return {"ns": cell.days * 86_400 * 10**9 + cell.nanoseconds}
    if type(cell).__module__ == "numpy":
        if cell.dtype.kind == "m" and cell.ndim == 0:
            return None if cell != cell else {"ns": int(cell.astype("m8[ns]").astype("i8"))}
        return [_plain(item) for item in cell] if cell.ndim else cell.item()
    if isinstance(cell, dict):
        return {key: _plain(part) for key, part in cell.items()}
    return [_plain(item) for item in cell] if type(cell) in (list, tuple) else cell


class Column:
    """The owners and the cells of one column. Raises NotFoundError if a column is missing, and ValueError if their
    lengths differ or a slot is repeated."""

    def __init__(self, table: Value, name: str) -> None:
        self.is_frame = not isinstance(table, Mapping)
        self.library = type(table).__module__.lstrip("_").partition(".")[0]
        columns = self._columns_of(table, ["_slot", "_generation", name])
        for wanted in ("_slot", name):
            if wanted not in columns:
                raise NotFoundError("not_found", f"the table has no column {wanted!r}; name another with column=")
        if len({len(values) for values in columns.values()}) != 1:
            raise ValueError(f"the columns {list(columns)} differ in length")
        self.slots, self.cells = columns["_slot"], columns[name]
        if len(set(self.slots)) != len(self.slots):
            raise ValueError("the table has a _slot in more than one row")
        self.owners: list[EntityLike] = self.slots
        if "_generation" in columns:
            self.owners = list(zip(self.slots, columns["_generation"], strict=True))

    def _columns_of(self, table: Value, wanted: list[str]) -> dict[str, list[Value]]:
        # One column of pandas may hold several types, which Arrow would refuse or convert.
        if not self.is_frame or (self.library == "pandas" and hasattr(table, "columns")):
            return {name: [_plain(cell) for cell in table[name]] for name in wanted if name in table}
        if not hasattr(table, "__arrow_c_stream__") or type(table).__name__ in ("Series", "ChunkedArray"):
            raise TypeError(f"a table is a data frame or a dict of lists, and not a {type(table).__name__}")
        arrow = _arrow().table(table)
        return {name: _plain(arrow[name].to_pylist()) for name in wanted if name in arrow.column_names}


class Original(NamedTuple):
    """A part of a row before the change."""

    cell: Value = ABSENT
    """As the pool's table has it."""
    plain: Value = ABSENT
    field: Value = None
    """Arrow's description of the cell."""

    def part(self, key: str | int) -> "Original":
        """Gives a member, or an item."""
        kind: Value = None if self.field is None else self.field.type
        field = getattr(kind, "value_field", None)
        if isinstance(key, str):
            field = kind.field(key) if hasattr(kind, "get_field_index") and kind.get_field_index(key) >= 0 else None
        return Original(_part_of(self.cell, key), _part_of(self.plain, key), field)


def _part_of(whole: Value, key: str | int) -> Value:
    if isinstance(key, str):
        return whole.get(key, ABSENT) if isinstance(whole, dict) else ABSENT
    return whole[key] if isinstance(whole, list) and 0 <= key < len(whole) else ABSENT


def stored_cells(pool: Pool, field: str) -> tuple[dict[int, Value], Value]:
    """Gives a field's cells in the pool's own table by slot, and Arrow's description. Empty if no column has it."""
    pyarrow = _arrow()
    try:
        table = pyarrow.table(pool)
    except pyarrow.ArrowException:
        table = pyarrow.table(pool.strings_as_bytes())
    names = [field or "value"] if (field or "value") in table.column_names else field.split(".")
    if names[0] not in table.column_names:
        return {}, None
    found = Original(field=table.field(names[0]))
    cells = table[names[0]].to_pylist()
    for name in names[1:]:
        found, cells = found.part(name), [None if cell is None else _part_of(cell, name) for cell in cells]
    return dict(zip(table["_slot"].to_pylist(), cells, strict=True)), found.field


class Comparison:
    """Knows what one library does to values."""

    def __init__(self, library: str, *, is_keyed: bool) -> None:
        self._library = library
        self._is_keyed = is_keyed

    def is_same(self, given: Value, before: Value) -> bool:
        if isinstance(given, dict) and isinstance(before, dict):
            return given.keys() == before.keys() and all(self.is_same(given[key], before[key]) for key in given)
        if isinstance(given, list) and isinstance(before, list):
            return len(given) == len(before) and all(map(self.is_same, given, before))
        if isinstance(before, datetime.timedelta):
            return self._is_same_time(given, before)
        if self._library == "pandas" and isinstance(given, float) and not isinstance(before, float):
            return math.isnan(given) if before is None else type(before) is int and given == float(before)
        if isinstance(given, float) and isinstance(before, float):
            return repr(given) == repr(before)
        return isinstance(given, bool) == isinstance(before, bool) and bool(given == before)

    def _is_same_time(self, given: Value, before: datetime.timedelta) -> bool:
        nanoseconds = _nanoseconds(given)
        if self._library != "duckdb" or _nanoseconds(before) % 1000 == 0 or not isinstance(nanoseconds, int):
            return bool(nanoseconds == _nanoseconds(before))
        if abs(nanoseconds - _nanoseconds(before)) < 1000:
            return True
        raise Error("incompatible", "DuckDB has dropped the nanoseconds of this duration; use another library")

    def merged(self, given: Value, before: Original) -> Value:
        """Gives the value to store. Raises Error where the table cannot have held it exactly."""
        if before.cell is not ABSENT and self.is_same(given, before.cell):
            return before.cell if before.plain is ABSENT else before.plain
        if isinstance(given, dict):
            parts = {key: self.merged(part, before.part(key)) for key, part in given.items()}
            lacked = {key for key in parts if self._is_keyed and before.part(key).plain is ABSENT}
            return {key: part for key, part in parts.items() if part is not None or key not in lacked}
        if isinstance(given, list):
            in_step = isinstance(before.cell, list) and len(before.cell) == len(given)
            return [self.merged(item, before.part(i if in_step else -1)) for i, item in enumerate(given)]
        return given if before.field is None else self._leaf(given, before.field)

    def _leaf(self, given: Value, field: Value) -> Value:
        types = _arrow().types
        if isinstance(given, str) and (field.metadata or {}).get(b"text") == b"json":
            raise Error("incompatible", "this column is JSON text; give its plain values in a dict of lists")
        if self._library == "pandas" and _is_nan(given) and not types.is_floating(field.type):
            return None
        if isinstance(given, float) and types.is_integer(field.type) and abs(given) >= _EXACT_FLOATS:
            raise Error("incompatible", f"the float {given} may be a rounded integer; keep the column in integers")
        return given


def _nanoseconds(time: Value) -> Value:
    """Gives other values as they are."""
    time = simplified(time) if isinstance(time, datetime.timedelta) else time
    return time.get("ns", time) if isinstance(time, dict) else time
