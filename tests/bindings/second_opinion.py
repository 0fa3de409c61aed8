"""Pickles to standard output what the second reader finds in the golden files, in the forms of docs/python.md.

It runs apart from the tests, since the second reader needs other packages than they do.
"""

import pickle
import struct
import sys
from typing import Any

from listing import examine, listed, path_of
from reader import Snapshot, file_hash
from reader.schema import SCALAR_SIZES, Kind, Node, Schema
from reader.values import Decimal, Hinted, Object, Opaque, Packed, Scalar
from reader.world import LIVE, SHARED, World

_ENCODINGS = {Kind.U8: "utf-8", Kind.U16: "utf-16-le", Kind.U32: "utf-32-le"}


def name(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def text(data: bytes) -> str | bytes:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def scalar(value: Scalar) -> object:
    """An entity is a tuple of two numbers, and a pointer a tuple of one."""
    data = value.bits.to_bytes(SCALAR_SIZES[value.kind], "little")
    if value.kind == Kind.ENTITY:
        return None if data[:4] == b"\xff" * 4 else struct.unpack("<II", data)
    if value.kind == Kind.SHARED:
        return (value.bits,) if value.bits else None
    return struct.unpack("<" + "?bBhHiIqQfd"[value.kind - 1], data)[0]


def units(kind: Kind, items: list[Scalar]) -> object:
    try:
        return b"".join(item.bits.to_bytes(SCALAR_SIZES[kind], "little") for item in items).decode(_ENCODINGS[kind])
    except UnicodeDecodeError:
        return [scalar(item) for item in items]


def keyed(value: Any) -> object:  # noqa: ANN401
    match value:
        case Hinted(b"text", Packed(kind, items)) if kind in _ENCODINGS:
            return units(kind, items)
        case Hinted(_, inner):
            return keyed(inner)
        case bytes():
            return text(value)
        case Scalar():
            return scalar(value)
        case Decimal(digits, exponent):
            return float(f"{digits}e{exponent}") if exponent else digits
        case Packed(_, items):
            return [scalar(item) for item in items]
        case Object(members):
            pairs = [(name(key), keyed(member)) for key, member in members]
            return dict(pairs) if len(dict(pairs)) == len(pairs) else pairs
    return None if value is None else [keyed(item) for item in value]


def plain(value: Any, schema: Schema, number: int = 0) -> object:  # noqa: ANN401
    node = schema[number]
    inner = [member.node for member in node.members]
    match node.kind:
        case Kind.ENUMERATION:
            return next((text(label) for label, bits in node.enumerators if bits == value.bits), scalar(value))
        case Kind.STRUCTURE | Kind.DURATION | Kind.VARIANT:
            nodes = {member.name: member.node for member in node.members}
            return {name(key): plain(member, schema, nodes[key]) for key, member in value.members}
        case Kind.TUPLE:
            return [plain(item, schema, of) for item, of in zip(value, inner, strict=True)]
        case Kind.LIST if node.hints.get(0) == b"text" and schema[inner[0]].kind in _ENCODINGS:
            return units(schema[inner[0]].kind, value)
        case Kind.OPTIONAL if not value or schema[inner[0]].kind != Kind.OPTIONAL:
            return plain(value[0], schema, inner[0]) if value else None
        case Kind.ARRAY | Kind.LIST | Kind.OPTIONAL:
            return [plain(item, schema, inner[0]) for item in value]
    return value.data if isinstance(value, Opaque) else keyed(value)


def world_of(world: World) -> dict[str, object]:
    pools, resources = {}, {}
    for pool, section in world.pools():
        key = name(pool.id + b"#" + pool.instance if pool.instance else pool.id)
        values = [plain(value, pool.schema) for value in section.values]
        if pool.resource:
            resources[key] = values[0]
        else:
            pools[key] = list(zip(((slot, world.generations[slot]) for slot in section.owners), values, strict=True))
    return {
        "entities": [(slot, world.generations[slot]) for slot in world.sections[LIVE].owners],
        "pools": pools,
        "resources": resources,
        "shared": [plain(value, [Node(Kind.KEYED)]) for value in world.sections[SHARED].values],
    }


def save_of(snapshot: Snapshot) -> dict[str, object]:
    return {
        "hash": file_hash(snapshot),
        "metadata": {name(key): text(value) for key, value in sorted(snapshot.manifest.metadata.items())},
        "plugins": {name(key): text(value) for key, value in snapshot.manifest.plugins.items()},
        "attachments": {name(key): data for key, data in snapshot.attachments.items()},
        "worlds": {name(key): world_of(world) for key, world in snapshot.worlds.items()},
    }


if __name__ == "__main__":
    examined = (examine(one, path_of(one).read_bytes()) for one in listed())
    found = {entry.name: save_of(snapshot) if snapshot else entry.outcome for entry, snapshot in examined}
    sys.stdout.buffer.write(pickle.dumps(found))
