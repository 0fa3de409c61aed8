"""The Python forms of a save's values and names."""

import datetime
import decimal
import operator
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple, SupportsIndex

from ._errors import NotFoundError

# None, a bool, an int, a float, a str, bytes, an Entity, a Shared, or a list or a dict of them. Only the file knows.
Value = Any

_NONE = 2**32 - 1


class Entity(NamedTuple):
    """An entity, or a reference to one. The slot is the id that the `ecsnap` command shows."""

    slot: int
    generation: int


class Shared(NamedTuple):
    """A pointer to a shared object. Objects are numbered from 1."""

    number: int


# A number means whichever entity has that slot. A mapping is a reference as a table has it.
EntityLike = SupportsIndex | tuple[int, int] | Mapping[str, int]


def entity_numbers(entity: EntityLike | None) -> tuple[int, int]:
    """Gives what the C library takes for an entity, or with None, for the owner of a resource."""
    if entity is None:
        return _NONE, _NONE
    if isinstance(entity, Mapping):
        entity = entity["slot"], entity["generation"]
    if isinstance(entity, str | bytes | float | bool):
        raise TypeError(f"an entity is an int or an Entity, and not {entity!r}")
    slot, generation = map(operator.index, entity if isinstance(entity, tuple) else (entity, _NONE))
    if not (0 <= slot < _NONE and 0 <= generation <= _NONE):
        raise NotFoundError("not_found", f"there is no entity {entity!r}")
    return slot, generation


def name_of(stored: str | bytes) -> str:
    """A name is always a str. Bytes that are not UTF-8 become surrogates, as in Python's file names."""
    return stored if isinstance(stored, str) else stored.decode(errors="surrogateescape")


def bytes_of(name: str) -> bytes:
    if not isinstance(name, str):
        raise TypeError(f"a pool's id or a field's path is a str, and not {name!r}")
    return name.encode(errors="surrogateescape")


def of_kind(value: Value, kind: str) -> Value:
    """A hand-written record is bytes, even if they happen to be text."""
    return value.encode() if kind == "opaque" and isinstance(value, str) else value


def simplified(value: object) -> object:
    """Turns what data frames hold into plain values. Raises TypeError for what a save cannot hold."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime.timedelta):
        microseconds = (value.days * 86_400 + value.seconds) * 1_000_000 + value.microseconds
        return {"ns": 1000 * microseconds + getattr(value, "nanoseconds", 0)}
    if isinstance(value, decimal.Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set):
        return list(value)
    for method in ("as_py", "to_pylist", "to_list", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise TypeError(f"a save cannot hold a value of the type {type(value).__name__}")
