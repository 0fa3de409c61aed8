"""Turns a value of the library's JSON, as docs/json.md describes it, into the second reader's form."""

import decimal
import struct
from typing import Any

from reader.schema import SCALAR_SIZES, Kind, Schema
from reader.values import Decimal, Hinted, Object, Opaque, Packed, Scalar, Value

# Numbers with a fraction or an exponent are `decimal.Decimal`, so that nothing is rounded.
Json = Any

_ENCODINGS = {Kind.U8: "utf-8", Kind.U16: "utf-16-le", Kind.U32: "utf-32-le"}
_TEXT_UNITS = {"utf8": Kind.U8, "utf16": Kind.U16, "utf32": Kind.U32}


def string(json: Json) -> bytes:
    return json.encode() if isinstance(json, str) else bytes.fromhex(json["$hex"])


def key(json: str) -> bytes:
    return bytes.fromhex(json[5:]) if json.startswith("$hex:") else json.removeprefix("$").encode()


def ids(lines: Json) -> list[tuple[int, int]]:
    """Slots and generations, from lines such as "0-17 20v1"."""
    found: list[tuple[int, int]] = []
    for word in " ".join(map(str, lines)).split():
        run, _, generation = word.partition("v")
        first, _, last = run.partition("-")
        found += [(slot, int(generation or 0)) for slot in range(int(first), int(last or first) + 1)]
    return found


def _units(json: Json, kind: Kind) -> list[Scalar]:
    if isinstance(json, list):
        return [Scalar(kind, unit) for unit in json]
    data, size = json.encode(_ENCODINGS[kind]), SCALAR_SIZES[kind]
    return [Scalar(kind, int.from_bytes(data[at : at + size], "little")) for at in range(0, len(data), size)]


def _text(json: Json, encoding: str) -> Value:
    return Hinted(b"text", Packed(_TEXT_UNITS[encoding], _units(json, _TEXT_UNITS[encoding])))


def schema_hints(json: Json) -> set[bytes]:
    """Every hint in a type."""
    if isinstance(json, list):
        own = {string(json[2])} if len(json) == 3 and isinstance(json[0], str) else set()
        return own.union(*map(schema_hints, json))
    if isinstance(json, dict):
        own = {string(json["hint"])} if "hint" in json else set()
        return own.union(*(schema_hints(part) for name, part in json.items() if name not in ("readOnly", "values")))
    return set()


class JsonValues:
    def __init__(self, generations: dict[int, int]) -> None:
        """Takes the generations of the live entities."""
        self._generations = generations

    def scalar(self, json: Json, kind: Kind) -> Scalar:
        if kind == Kind.ENTITY:
            if json is None:
                return Scalar(kind, 2**32 - 1)
            slot, generation = ids([json])[0] if isinstance(json, str) else (json, self._generations[json])
            return Scalar(kind, slot | generation << 32)
        if kind not in (Kind.F32, Kind.F64):
            number = int(json)
            is_signed = kind in (Kind.I8, Kind.I16, Kind.I32, Kind.I64)
            half = 256 ** SCALAR_SIZES[kind] // 2
            if not 0 <= number + half * is_signed < 2 * half:
                raise ValueError(f"{json} is no {kind.name}")
            return Scalar(kind, number % (2 * half))
        if isinstance(json, str) and json.startswith("NaN:"):
            return Scalar(kind, int(json[4:], 16))
        return Scalar(kind, int.from_bytes(struct.pack("<f" if kind == Kind.F32 else "<d", float(json)), "little"))

    def value(self, json: Json, schema: Schema, number: int, kinds: Json) -> Value:
        node = schema[number]
        inner = [member.node for member in node.members]
        match node.kind:
            case Kind.STRING:
                return string(json)
            case Kind.ENUMERATION:
                kind = schema[inner[0]].kind
                named = isinstance(json, str)
                return Scalar(kind, dict(node.enumerators)[json.encode()]) if named else self.scalar(json, kind)
            case Kind.STRUCTURE | Kind.DURATION | Kind.VARIANT:
                nodes = {member.name: member.node for member in node.members}
                return Object([(key(k), self.value(v, schema, nodes[key(k)], _at(kinds, k))) for k, v in json.items()])
            case Kind.TUPLE:
                return [self.value(item, schema, of, _at(kinds, 0)) for item, of in zip(json, inner, strict=True)]
            case Kind.LIST if isinstance(json, str) and node.hints[0] == b"text":
                return [*_units(json, schema[inner[0]].kind)]
            case Kind.ARRAY | Kind.LIST:
                return [self.value(item, schema, inner[0], _at(kinds, 0)) for item in json]
            case Kind.OPTIONAL if json is None:
                return []
            case Kind.OPTIONAL:
                boxed = schema[inner[0]].kind in (Kind.OPTIONAL, Kind.ENTITY, Kind.KEYED) and json == [None]
                return [self.value(None if boxed else json, schema, inner[0], kinds)]
            case Kind.KEYED:
                return self.keyed(json, kinds)
            case Kind.OPAQUE:
                return Opaque(string(json), json.get("$entities", []))
        return self.scalar(json, node.kind)

    def keyed(self, json: Json, kinds: Json) -> Value:
        first = next(iter(json), "") if isinstance(json, dict) else ""
        if first.startswith("$hint:"):
            return Hinted(key(first[6:]), self._unhinted(json[first], _without_hints(kinds)))
        if first.startswith("$") and first[1:] in _TEXT_UNITS:
            return _text(json[first], first[1:])
        if isinstance(json, str) and (encoding := _usual(kinds, "$text")):
            return _text(json, encoding)
        value = self._unhinted(json, _without_hints(kinds))
        hint = _usual(kinds, "$list") if isinstance(value, list | Packed) else None
        if isinstance(value, Object) and len(value.members) == 1:
            hint = _usual(_at(kinds, first), "$alternative")
        return Hinted(string(hint), value) if hint else value

    def _unhinted(self, json: Json, kinds: Json) -> Value:
        if json is None:
            return None
        if isinstance(json, bool):
            return self.scalar(json, Kind.BOOL)
        if isinstance(json, str):
            return json.encode()
        if isinstance(json, dict):
            return self._keyed_object(json, kinds)
        if isinstance(kinds, str) and kinds.endswith("[]") == isinstance(json, list):
            return self._of_kind(json, kinds.removesuffix("[]"))
        if isinstance(json, list):
            return [self.keyed(item, _at(kinds, 0)) for item in json]
        sign, digits, exponent = decimal.Decimal(json).as_tuple()
        return Decimal(int(decimal.Decimal((sign, digits, 0))), int(exponent))

    def _keyed_object(self, json: Json, kinds: Json) -> Value:
        first = next(iter(json), "")
        if first == "$hex":
            return string(json)
        if first == "$decimal":
            return Decimal(*json[first])
        if first.startswith("$") and first[1:].upper() in Kind.__members__:
            return self._of_kind(json[first], first[1:])
        return Object([(key(name), self.keyed(item, _at(kinds, name))) for name, item in json.items()])

    def _of_kind(self, json: Json, name: str) -> Value:
        kind = Kind[name.upper()]
        if isinstance(json, list):
            return Packed(kind, [self.scalar(item, kind) for item in json])
        return self.scalar(json, kind)


def _usual(kinds: Json, name: str) -> Json:
    return kinds.get(name) if isinstance(kinds, dict) else None


def _without_hints(kinds: Json) -> Json:
    hinted = any(_usual(kinds, name) for name in ("$text", "$list", "$alternative"))
    return kinds.get("$kinds") if hinted else kinds


def _at(kinds: Json, place: str | int) -> Json:
    kinds = _without_hints(kinds)
    if isinstance(kinds, dict):
        return kinds.get(place)
    return kinds[0] if isinstance(kinds, list) and place == 0 else None
