"""Values: by schema, keyed and opaque."""

from dataclasses import dataclass

from .blocks import Lanes
from .cursor import Cursor, Seen, unzigzag, varint
from .errors import require
from .schema import MAX_NAME, SCALAR_SIZES, Kind, Node, Schema, Tag


@dataclass(frozen=True)
class Scalar:
    kind: Kind
    bits: int


@dataclass(frozen=True)
class Decimal:
    digits: int
    exponent: int


@dataclass(frozen=True)
class Object:
    """A keyed object, a structure, or the one named member of a variant or a duration."""

    members: list[tuple[bytes, "Value"]]


@dataclass(frozen=True)
class Packed:
    kind: Kind
    items: list[Scalar]


@dataclass(frozen=True)
class Opaque:
    data: bytes
    entity_offsets: list[int]


@dataclass(frozen=True)
class Hinted:
    hint: bytes
    value: "Value"


# An enumeration is its number, and an optional a list of no item or one.
Value = None | bytes | Scalar | Decimal | Object | Packed | Opaque | Hinted | list["Value"]


class RowReader:
    """Reads the rows of one block.

    `section_keys` numbers the keys as if the section were one block, and grows from block to block.
    """

    def __init__(self, lanes: Lanes, schema: Schema, section_keys: dict[bytes, int], seen: Seen) -> None:
        self._schema = schema
        self._section_keys = section_keys
        self._seen = seen
        self._shape, self._fixed, self._side = Cursor(lanes.shape), Cursor(lanes.fixed), Cursor(lanes.side)
        self._keys: list[bytes] = []
        keys = Cursor(lanes.keys)
        while keys.left():
            self._keys.append(keys.text())
        require(all(len(key) <= MAX_NAME for key in self._keys), "a key is at most 1,024 bytes")
        require(len(self._keys) <= len(lanes.shape) // 2, "a block has no more keys than its shape can use")
        self.renumbered_shape = bytearray()
        self.highest_shared = 0

    def row(self) -> Value:
        return self._value(self._schema[0], Cursor(self._fixed.take(self._schema[0].fixed_size)))

    def finish(self) -> None:
        require(not (self._shape.left() or self._fixed.left() or self._side.left()), "the rows use up their lanes")

    def _number(self) -> int:
        number = self._shape.varint()
        self.renumbered_shape += varint(number)
        return number

    def _scalar(self, kind: int, source: Cursor) -> Scalar:
        bits = source.uint(SCALAR_SIZES[kind])
        require(kind != Kind.BOOL or bits <= 1, "a bool is 0 or 1")
        if kind == Kind.SHARED:
            self.highest_shared = max(self.highest_shared, bits)
        return Scalar(Kind(kind), bits)

    def _item(self, node: Node) -> Value:
        return self._value(node, Cursor(self._side.take(node.fixed_size)))

    def _value(self, node: Node, fixed: Cursor) -> Value:
        self._seen.add(f"kind {node.kind.value}")
        inner = [self._schema[member.node] for member in node.members]
        match node.kind:
            case Kind.STRING:
                return self._side.take(self._number())
            case Kind.ENUMERATION:
                return self._value(inner[0], fixed)
            case Kind.STRUCTURE | Kind.DURATION:
                return Object([(member.name, self._value(self._schema[member.node], fixed)) for member in node.members])
            case Kind.TUPLE | Kind.ARRAY:
                return [self._value(member, fixed) for member in inner * node.count]
            case Kind.LIST | Kind.OPTIONAL:
                count = self._number()
                require(node.kind == Kind.LIST or count <= 1, "an optional is 0 or 1")
                return [self._item(inner[0]) for _ in range(count)]
            case Kind.VARIANT:
                choice = self._number()
                require(choice < len(inner), "a variant's choice is a member")
                return Object([(node.members[choice].name, self._item(inner[choice]))])
            case Kind.KEYED:
                return self._keyed()
            case Kind.OPAQUE:
                return self._opaque()
        return self._scalar(node.kind, fixed)

    def _keyed(self) -> Value:
        tag = self._shape.varint()
        self._seen.add(f"tag {tag}")
        if tag != Tag.HINT:
            return self._tagged(tag)
        # The hash leaves it out.
        number = self._shape.varint()
        require(1 <= number <= len(self._keys), "a hint is in the keys lane")
        return Hinted(self._keys[number - 1], self._tagged(self._shape.varint()))

    def _tagged(self, tag: int) -> Value:
        self.renumbered_shape += varint(tag)
        match tag:
            case Tag.NULL:
                return None
            case Tag.STRING:
                return self._side.take(self._number())
            case Tag.OBJECT:
                return Object([(key, self._keyed()) for key in iter(self._key, None)])
            case Tag.PACKED:
                count, kind = self._number(), self._number()
                require(kind in SCALAR_SIZES, "a packed list holds scalars")
                return Packed(Kind(kind), [self._scalar(kind, self._side) for _ in range(count)])
            case Tag.LIST:
                return [self._keyed() for _ in range(self._number())]
            case Tag.DECIMAL:
                decimal = Decimal(unzigzag(self._side.varint()), unzigzag(self._side.varint()))
                require(-32768 <= decimal.exponent <= 32767, "a decimal's exponent fits 16 bits")
                return decimal
        require(tag in SCALAR_SIZES, "a tag is known")
        return self._scalar(tag, self._side)

    def _key(self) -> bytes | None:
        number = self._shape.varint()
        if number == 0:
            self.renumbered_shape += varint(0)
            return None
        require(number <= len(self._keys), "a key number is in the keys lane")
        key = self._keys[number - 1]
        self.renumbered_shape += varint(self._section_keys.setdefault(key, len(self._section_keys) + 1))
        return key

    def _opaque(self) -> Opaque:
        data = self._side.take(self._number())
        offsets, end = [], 0
        for _ in range(self._number()):
            offsets.append(end + self._number())
            end = offsets[-1] + 8
            require(end <= len(data), "an entity lies inside its record")
        return Opaque(data, offsets)
