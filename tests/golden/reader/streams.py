"""The streams layout, which gives a shape lane and a side lane."""

from abc import ABC, abstractmethod
from collections import defaultdict

from .columns import read_columns
from .cursor import Cursor, Seen, signed, unzigzag, varint, zigzag
from .errors import RefusedError, require
from .schema import SCALAR_SIZES, Tag

_CONTEXTS = 17
_TOKENS, _STRINGS, _EXPONENTS, _HEADS, _TAILS, _CLASSES = 0, 14, 15, 16, 19, 22


class HeadsAndTails:
    """Signed numbers, as they are or as steps."""

    def __init__(self, heads: Cursor, tails: Cursor, seen: Seen) -> None:
        self._heads = heads
        self._tails = tails
        self._mode = heads.uint(1)
        require(self._mode <= 1, "a stream of decimals has mode 0 or 1")
        seen.add(f"decimal mode {self._mode}")
        self._last = 0

    def next(self) -> int:
        number = self._heads.uint(1)
        if number >= 128:
            tail = self._tails.varint()
            require(tail < 2**57, "a decimal's tail is below 2^57")
            number += 128 * tail - 128
        self._last = signed(unzigzag(number) + self._mode * self._last, 8)
        return self._last


class Walk(ABC):
    """Reads values from the tokens, and writes both lanes. A layout says where the rest of each value is."""

    def __init__(self, tokens: Cursor, seen: Seen) -> None:
        self.shape = bytearray()
        self.side = bytearray()
        self.tokens = tokens
        self.seen = seen

    @abstractmethod
    def key(self, context: int, /) -> int: ...

    @abstractmethod
    def member(self, context: int, key: int, /) -> int: ...

    @abstractmethod
    def scalars(self, context: int, kind: int, count: int) -> bytes: ...

    @abstractmethod
    def string(self, context: int) -> bytes: ...

    @abstractmethod
    def decimal(self, context: int) -> bytes: ...

    def _copy(self, number: int) -> int:
        self.shape += varint(number)
        return number

    def value(self, context: int, depth: int) -> None:
        require(depth <= 256, "streams nest at most 256 levels")
        tag = self._copy(self.tokens.varint())
        self.seen.add(f"streamed tag {tag}")
        if tag == Tag.HINT:
            require(self._copy(self.key(context)) != 0, "a streamed hint has a key")
            tag = self._copy(self.tokens.varint())
        if tag in SCALAR_SIZES:
            self.side += self.scalars(context, tag, 1)
        elif tag == Tag.STRING:
            string = self.string(context)
            self._copy(len(string))
            self.side += string
        elif tag == Tag.OBJECT:
            while key := self._copy(self.key(context)):
                self.value(self.member(context, key), depth + 1)
        elif tag == Tag.PACKED:
            count, kind = self._copy(self.tokens.varint()), self._copy(self.tokens.varint())
            require(kind in SCALAR_SIZES, "a streamed packed list holds scalars")
            self.side += self.scalars(context, kind, count)
        elif tag == Tag.LIST:
            for _ in range(self._copy(self.tokens.varint())):
                self.value(context, depth + 1)
        elif tag == Tag.DECIMAL:
            self.side += self.decimal(context)
        elif tag != Tag.NULL:
            raise RefusedError("corrupt", "a streamed tag is known")


class _Joiner(Walk):
    def __init__(self, streams: dict[int, Cursor], seen: Seen) -> None:
        self._streams = defaultdict(lambda: Cursor(b""), streams)
        super().__init__(self._stream(_TOKENS, 0), seen)
        self._new_keys = 0
        self._last_strings: dict[int, bytes] = {}
        self._digits: dict[tuple[int, int], HeadsAndTails] = {}

    def _stream(self, group: int, context: int) -> Cursor:
        return self._streams[_CONTEXTS * group + context]

    def key(self, _context: int, /) -> int:
        token = self.tokens.varint()
        if token == 1:
            self._new_keys += 1
        return self._new_keys if token == 1 else max(token - 1, 0)

    def member(self, _context: int, key: int, /) -> int:
        return min(key, _CONTEXTS - 1)

    def scalars(self, context: int, kind: int, count: int) -> bytes:
        return self._stream(kind, context).take(count * SCALAR_SIZES[kind])

    def string(self, context: int) -> bytes:
        if token := self.tokens.varint():
            self._last_strings[context] = self._stream(_STRINGS, context).take(token - 1)
        return self._last_strings.get(context, b"")

    def decimal(self, context: int) -> bytes:
        exponent = self._stream(_EXPONENTS, context).varint()
        scale = min(exponent, 2)
        if (scale, context) not in self._digits:
            heads, tails = self._stream(_HEADS + scale, context), self._stream(_TAILS + scale, context)
            self._digits[scale, context] = HeadsAndTails(heads, tails, self.seen)
        return varint(zigzag(self._digits[scale, context].next())) + varint(exponent)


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
        streams[number] = Cursor(read_columns(data, size, False, seen) if layout else data.take(size))

    joiner = _Joiner(streams, seen)
    while joiner.tokens.left():
        joiner.value(0, 0)
    require(not any(stream.left() for stream in streams.values()), "every stream is used up")
    require((len(joiner.shape), len(joiner.side)) == (shape_size, side_size), "streams fill both lanes")
    return bytes(joiner.shape), bytes(joiner.side)
