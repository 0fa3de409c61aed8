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


class _Lane(Cursor):
    """The fixed or the side lane, or the part of it that starts at `origin`."""

    def __init__(self, data: bytes, name: str, origin: int = 0) -> None:
        super().__init__(data)
        self.name = name
        self.origin = origin

    def part(self, size: int) -> "_Lane":
        return _Lane(self.take(size), self.name, self.origin + self.at - size)


class RowReader:
    """Reads the rows of one block.

    `section_keys` numbers the keys as if the section were one block, and grows from block to block.
    """

    def __init__(self, lanes: Lanes, schema: Schema, section_keys: dict[bytes, int], seen: Seen) -> None:
        self._schema = schema
        self._section_keys = section_keys
        self._seen = seen
        self._shape, self._fixed, self._side = (
            Cursor(lanes.shape),
            _Lane(lanes.fixed, "fixed"),
            _Lane(lanes.side, "side"),
        )
        self.keys: list[bytes] = []
        keys = Cursor(lanes.keys)
        while keys.left():
            self.keys.append(keys.text())
        require(all(len(key) <= MAX_NAME for key in self.keys), "a key is at most 1,024 bytes")
        self.renumbered_shape = bytearray()
        # For each key number, its start and end in the shape lane, and its key.
        self.key_numbers: list[tuple[int, int, bytes]] = []
        # For each pointer, its lane, its offset there and its number.
        self.pointers: list[tuple[str, int, int]] = []

    def row(self) -> Value:
        return self._value(self._schema[0], self._fixed.part(self._schema[0].fixed_size))

    def finish(self) -> None:
        require(not (self._shape.left() or self._fixed.left() or self._side.left()), "the rows use up their lanes")

    def _number(self) -> int:
        number = self._shape.varint()
        self.renumbered_shape += varint(number)
        return number

    def _scalar(self, kind: int, source: _Lane) -> Scalar:
        bits = source.uint(SCALAR_SIZES[kind])
        require(kind != Kind.BOOL or bits <= 1, "a bool is 0 or 1")
        if kind == Kind.SHARED:
            self.pointers.append((source.name, source.origin + source.at - 4, bits))
        return Scalar(Kind(kind), bits)

    def _item(self, node: Node) -> Value:
        return self._value(node, self._side.part(node.fixed_size))

    def _value(self, node: Node, fixed: _Lane) -> Value:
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
        require(1 <= number <= len(self.keys), "a hint is in the keys lane")
        return Hinted(self._key_of(number), self._tagged(self._shape.varint()))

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

    def _key_of(self, number: int) -> bytes:
        """`number` has just been read."""
        self.key_numbers.append((self._shape.at - len(varint(number)), self._shape.at, self.keys[number - 1]))
        return self.keys[number - 1]

    def _key(self) -> bytes | None:
        number = self._shape.varint()
        if number == 0:
            self.renumbered_shape += varint(0)
            return None
        require(number <= len(self.keys), "a key number is in the keys lane")
        key = self._key_of(number)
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
