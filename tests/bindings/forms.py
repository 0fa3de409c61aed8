"""Comparisons of plain values, and of a table's cells with them."""

import datetime
import json
import math
from typing import Any

import ecsnap

Value = Any
_UNITS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def comparable(value: Value) -> Value:
    """Tells True from 1 and 1 from 1.0, and 0.0 from -0.0, keeps the order of keys, and makes NaN equal to itself."""
    if isinstance(value, dict):
        return "dict", [(key, comparable(member)) for key, member in value.items()]
    if isinstance(value, list | tuple):
        return isinstance(value, tuple), [comparable(item) for item in value]
    return repr(value)


def _same_number(cell: Value, value: Value) -> bool:
    return isinstance(cell, int | float) and (cell == value or (math.isnan(cell) and math.isnan(value)))


def _is_json(cell: str) -> bool:
    json.loads(cell)
    return True


def _encodings_of(value: Value) -> list[bytes]:
    if isinstance(value, str):
        return [value.encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-32-le")]
    if isinstance(value, list):
        sizes = [size for size in (1, 2, 4) if max(value, default=0) < 256**size]
        return [b"".join(unit.to_bytes(size, "little") for unit in value) for size in sizes]
    return [value]


def _has_no_data(value: Value) -> bool:
    parts = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list) and all(map(_has_no_data, parts))


def _struct_shows(cell: dict[str, Value], value: Value) -> bool:
    if isinstance(value, ecsnap.Entity):
        return cell == value._asdict()
    if "_tag" in cell:
        return list(value) == [cell["_tag"]] and _struct_shows({k: v for k, v in cell.items() if k != "_tag"}, value)
    if list(cell) == ["value"] and not (isinstance(value, dict) and "value" in value):
        return shows(cell["value"], value) or shows(cell["value"], value[0])
    if isinstance(value, list):
        names = ["key", "value"] if "key" in cell else map(str, range(len(value)))
        value = dict(zip(names, value, strict=True))
    value = {key.encode(errors="surrogateescape").decode(errors="backslashreplace"): one for key, one in value.items()}
    lacking = (member for key, member in value.items() if key not in cell)
    return all(map(_has_no_data, lacking)) and all(shows(part, value.get(key)) for key, part in cell.items())


def shows(cell: Value, value: Value) -> bool:
    """Whether a cell of a table is a form of the plain value. Of JSON text it checks only that it parses."""
    if isinstance(cell, dict):
        return cell == {"value": None} if value is None else _struct_shows(cell, value)
    if cell is None or value is None:
        return cell == "null" or (cell is None and (value is None or _has_no_data(value)))
    if isinstance(cell, str):
        return bool(cell == value or json.loads(cell) == value) if isinstance(value, str) else _is_json(cell)
    if isinstance(cell, bytes):
        return cell in _encodings_of(value)
    if isinstance(cell, list | tuple):
        return len(cell) == len(value) and all(map(shows, cell, value))
    if isinstance(cell, datetime.timedelta):
        [(unit, count)] = value.items()
        return bool(cell // datetime.timedelta(microseconds=1) == count * _UNITS[unit] // 1000)
    if _has_no_data(value):
        return cell is True or bool(cell == len(value))
    if isinstance(value, dict):
        [value] = value.values()
    return _same_number(cell, value.number if isinstance(value, ecsnap.Shared) else value)


def row_shows(row: dict[str, Value], owner: ecsnap.Entity, value: Value) -> bool:
    cells = dict(row)
    if (cells.pop("_slot"), cells.pop("_generation")) != owner:
        return False
    return shows(cells, value) if cells else _has_no_data(value)
