"""The streams layout, which gives a shape lane and a side lane."""

from collections import defaultdict

from .columns import read_columns
from .cursor import Cursor, Seen, signed, unzigzag, varint, zigzag
from .errors import RefusedError, require
from .schema import SCALAR_SIZES, Tag

_CONTEXTS = 17
_TOKENS, _STRINGS, _EXPONENTS, _HEADS, _TAILS, _CLASSES = 0, 14, 15, 16, 19, 22


class _Joiner:
    def __init__(self, streams: dict[int, Cursor], seen: Seen) -> None:
        self.shape = bytearray()
        self.side = bytearray()
        self._streams = defaultdict(lambda: Cursor(b""), streams)
        self._seen = seen
        self.tokens = self._stream(_TOKENS, 0)
        self._new_keys = 0
        self._last_strings: dict[int, bytes] = {}
        self._modes: dict[tuple[int, int], int] = {}
        self._last_digits: dict[tuple[int, int], int] = {}

    def _stream(self, group: int, context: int) -> Cursor:
        return self._streams[_CONTEXTS * group + context]

    def _copy_token(self) -> int:
        token = self.tokens.varint()
        self.shape += varint(token)
        return token

    def value(self, context: int, depth: int) -> None:
        require(depth <= 256, "streams nest at most 256 levels")
        tag = self._copy_token()
        self._seen.add(f"streamed tag {tag}")
        if tag == Tag.HINT:
            require(self._key() != 0, "a streamed hint has a key")
            tag = self._copy_token()
        if tag in SCALAR_SIZES:
            self.side += self._stream(tag, context).take(SCALAR_SIZES[tag])
        elif tag == Tag.STRING:
            self._string(context)
        elif tag == Tag.OBJECT:
            while key := self._key():
                self.value(min(key, _CONTEXTS - 1), depth + 1)
        elif tag == Tag.PACKED:
            count, kind = self._copy_token(), self._copy_token()
            require(kind in SCALAR_SIZES, "a streamed packed list holds scalars")
            self.side += self._stream(kind, context).take(count * SCALAR_SIZES[kind])
        elif tag == Tag.LIST:
            for _ in range(self._copy_token()):
                self.value(context, depth + 1)
        elif tag == Tag.DECIMAL:
            self._decimal(context)
        elif tag != Tag.NULL:
            raise RefusedError("corrupt", "a streamed tag is known")

    def _key(self) -> int:
        token = self.tokens.varint()
        if token == 1:
            self._new_keys += 1
        key = self._new_keys if token == 1 else max(token - 1, 0)
        self.shape += varint(key)
        return key

    def _string(self, context: int) -> None:
        if token := self.tokens.varint():
            self._last_strings[context] = self._stream(_STRINGS, context).take(token - 1)
        string = self._last_strings.get(context, b"")
        self.shape += varint(len(string))
        self.side += string

    def _decimal(self, context: int) -> None:
        exponent = self._stream(_EXPONENTS, context).varint()
        scale = min(exponent, 2)
        heads = self._stream(_HEADS + scale, context)
        if heads.at == 0:
            self._modes[scale, context] = heads.uint(1)
        mode = self._modes[scale, context]
        require(mode <= 1, "a stream of decimals has mode 0 or 1")
        self._seen.add(f"decimal mode {mode}")
        number = heads.uint(1)
        if number >= 128:
            tail = self._stream(_TAILS + scale, context).varint()
            require(tail < 2**57, "a decimal's tail is below 2^57")
            number += 128 * tail - 128
        digits = signed(unzigzag(number) + mode * self._last_digits.get((scale, context), 0), 8)
        self._last_digits[scale, context] = digits
        self.side += varint(zigzag(digits)) + varint(exponent)


def read_streams(data: Cursor, shape_size: int, side_size: int, seen: Seen) -> tuple[bytes, bytes]:
    streams: dict[int, Cursor] = {}
    number, total = -1, 0
    while step := data.varint():
        number += step
        require(number < _CONTEXTS * _CLASSES, "a stream's number is below 374")
        size, layout = data.varint(), data.uint(1)
        total += size
        require(total <= 2 * (shape_size + side_size), "streams are at most twice their lanes")
        require(layout in (0, 2), "a stream is plain or in columns")
        seen.add(f"stream layout {layout}")
        streams[number] = Cursor(read_columns(data, size, seen) if layout else data.take(size))

    joiner = _Joiner(streams, seen)
    while joiner.tokens.left():
        joiner.value(0, 0)
    require(not any(stream.left() for stream in streams.values()), "every stream is used up")
    require((len(joiner.shape), len(joiner.side)) == (shape_size, side_size), "streams fill both lanes")
    return bytes(joiner.shape), bytes(joiner.side)
