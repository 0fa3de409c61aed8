"""Schemas, and the numbers of kinds and keyed tags."""

from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

from .cursor import Cursor
from .errors import require


class Kind(IntEnum):
    BOOL = 1
    I8 = 2
    U8 = 3
    I16 = 4
    U16 = 5
    I32 = 6
    U32 = 7
    I64 = 8
    U64 = 9
    F32 = 10
    F64 = 11
    ENTITY = 12
    SHARED = 13
    STRING = 14
    ENUMERATION = 15
    STRUCTURE = 16
    TUPLE = 17
    DURATION = 18
    ARRAY = 19
    LIST = 20
    OPTIONAL = 21
    VARIANT = 22
    KEYED = 23
    OPAQUE = 24


class Tag(IntEnum):
    """The tags that are not scalars' kinds."""

    NULL = 0
    STRING = 14
    OBJECT = 16
    PACKED = 19
    LIST = 20
    DECIMAL = 32
    HINT = 33


SCALAR_SIZES = dict(enumerate((1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 4), start=1))
MAX_NAME = 1024
HAS_HINTS = 1 << 9


@dataclass(frozen=True)
class Member:
    name: bytes
    node: int
    read_only: bool


@dataclass
class Node:
    kind: Kind
    members: list[Member] = field(default_factory=list)
    count: int = 1
    enumerators: list[tuple[bytes, int]] = field(default_factory=list)
    fixed_size: int = 0
    # By part: 0 for the node itself, or else 1 + the number of a member.
    hints: dict[int, bytes] = field(default_factory=dict)

    def held_by_value(self) -> list[Member]:
        return self.members if Kind.ENUMERATION <= self.kind <= Kind.ARRAY and self.count else []


Schema = list[Node]


def _node(data: Cursor) -> Node:
    kind = data.varint()
    require(1 <= kind <= 255, "a kind is from 1 to 255")
    require(kind <= Kind.OPAQUE, "a kind is known", "newer")
    node = Node(Kind(kind))
    if Kind.ENUMERATION <= kind <= Kind.VARIANT:
        node.members = data.list_of(lambda d: Member(d.text(), d.varint32(), bool(d.flags(1))))
    if kind == Kind.ARRAY:
        node.count = data.varint32()
    if kind == Kind.ENUMERATION:
        node.enumerators = data.list_of(lambda d: (d.text(), d.varint()))
    return node


def _check_names(names: list[bytes]) -> None:
    require(len(set(names)) == len(names), "a node's names are distinct")
    require(all(len(name) <= MAX_NAME for name in names), "a name is at most 1,024 bytes")


def _check(node: Node, schema: Schema) -> None:
    require(all(member.node < len(schema) for member in node.members), "a member names an existing node")
    kinds = [schema[member.node].kind for member in node.members]
    require(Kind.OPAQUE not in kinds, "no member is opaque")
    if node.kind in (Kind.ENUMERATION, Kind.DURATION, Kind.ARRAY, Kind.LIST, Kind.OPTIONAL):
        require(len(kinds) == 1, "a wrapper has one member")
    if node.kind == Kind.VARIANT:
        require(len(kinds) >= 1, "a variant has an alternative")
    if node.kind == Kind.DURATION:
        require(Kind.I8 <= kinds[0] <= Kind.F64, "a duration holds a number")
    if node.kind == Kind.ENUMERATION:
        require(Kind.I8 <= kinds[0] <= Kind.U64, "an enumeration holds an integer")
        require(all(value < 256 ** SCALAR_SIZES[kinds[0]] for _, value in node.enumerators), "an enumerator fits")
        _check_names([name for name, _ in node.enumerators])
    if node.kind != Kind.TUPLE:
        _check_names([member.name for member in node.members])


def _measure(schema: Schema, number: int, above: int, chains: dict[int, int]) -> int:
    """Sets the node's fixed size, and gives the length of the longest chain by value that starts at it."""
    require(above + chains.get(number, 1) <= 64, "a chain by value is at most 64 long")
    if number not in chains:
        node = schema[number]
        held = [member.node for member in node.held_by_value()]
        chains[number] = 1 + max((_measure(schema, member, above + 1, chains) for member in held), default=0)
        node.fixed_size = SCALAR_SIZES.get(node.kind, node.count * sum(schema[member].fixed_size for member in held))
        require(node.fixed_size <= 2**30, "a fixed size is at most 2^30")
    return chains[number]


def _add_hints(data: Cursor, schema: Schema) -> None:
    hints = data.list_of(lambda d: (d.varint32(), d.varint32(), d.text()))
    for number, part, hint in hints:
        require(number < len(schema) and part <= len(schema[number].members), "a hint is about a part of its schema")
        require(len(hint) <= MAX_NAME, "a hint is at most 1,024 bytes")
        schema[number].hints[part] = hint
    require(all(a[:2] < b[:2] for a, b in pairwise(hints)), "hints are in strictly ascending order")


def read_schema(data: Cursor, has_hints: bool) -> Schema:
    schema = data.list_of(_node)
    require(len(schema) >= 1, "a schema has a node")
    for node in schema:
        _check(node, schema)
    chains: dict[int, int] = {}
    for number in range(len(schema)):
        _measure(schema, number, 0, chains)
    if has_hints:
        _add_hints(data, schema)
    return schema
