"""The paths layout, which gives a keys lane, a shape lane and a side lane."""

import re
from collections.abc import Callable

from .columns import read_columns
from .cursor import Cursor, Seen, signed, text, unzigzag, varint, zigzag
from .errors import require
from .schema import SCALAR_SIZES
from .streams import HeadsAndTails, Walk

Take = Callable[[], Cursor]


class _Decimals:
    def __init__(self, take: Take, seen: Seen) -> None:
        self._codes, self._parts, heads, tails = take(), take(), take(), take()
        self._wholes = HeadsAndTails(heads, tails, seen) if heads.left() else None
        self._known: list[tuple[int, int]] = []
        seen.add("decimals with wholes" if self._wholes else "decimals without wholes")

    def next(self) -> tuple[int, int]:
        """The digits and the exponent."""
        code = self._codes.uint(1)
        if code >= 192:
            exponent = unzigzag(self._parts.varint()) if code == 255 else 192 - code
            digits = unzigzag(self._parts.varint())
            self._known.append((digits, exponent))
        else:
            require(code < len(self._known), "a decimal's code is that of an earlier part")
            digits, exponent = self._known[code]
        if self._wholes and -18 <= exponent <= 0:
            digits = signed(self._wholes.next() * 10**-exponent + digits, 8)
        return digits, exponent


def _printed(digits: int, exponent: int) -> bytes:
    require(-18 <= exponent <= 0, "a number in a text has 0 to 18 places")
    whole, rest = divmod(abs(digits), 10**-exponent)
    return (("-" if digits < 0 else "") + str(whole) + (f".{rest:0{-exponent}}" if exponent else "")).encode()


class _Texts:
    def __init__(self, take: Take, seen: Seen) -> None:
        self._tokens, self._letters = take(), take()
        groups = self._tokens.varint()
        require(groups <= 4, "texts have at most four groups of decimals")
        self._numbers = [_Decimals(take, seen) for _ in range(groups)]
        self._known: list[bytes] = []
        self._last = b""
        self._seen = seen

    def next(self) -> bytes:
        token = self._tokens.varint()
        require(token < 3 + min(len(self._known), 1024), "a text's token is that of an earlier pattern")
        self._seen.add(f"text token {min(token, 3)}")
        if token == 2:
            return self._letters.text()
        if token == 1:
            self._last = b""
            while letter := self._letters.uint(1):
                self._last += bytes([letter])
            self._known.append(self._last)
        elif token != 0:
            self._last = self._known[token - 3]
        if not self._numbers:
            return self._last
        self._seen.add("numbers in texts")
        first, *rest = self._last.split(b"\1")
        last_group = len(self._numbers) - 1
        return first + b"".join(_printed(*self._numbers[min(i, last_group)].next()) + s for i, s in enumerate(rest))


class _PathJoiner(Walk):
    def __init__(self, streams: list[Cursor], seen: Seen) -> None:
        self.untaken = streams[::-1]
        super().__init__(self._take(), seen)
        self.keys: list[bytes] = []
        self._names: dict[bytes, int] = {}
        self._key_names: list[int] = []
        self._paths: dict[tuple[int, int], int] = {}
        self._scalar_groups: dict[tuple[int, int], Cursor] = {}
        self._text_groups: dict[tuple[int, str], _Texts] = {}
        self._decimal_groups: dict[int, _Decimals] = {}

    def _take(self) -> Cursor:
        require(bool(self.untaken), "there is a stream for each that the values need")
        return self.untaken.pop()

    def _text(self, path: int, which: str) -> bytes:
        if (path, which) not in self._text_groups:
            self._text_groups[path, which] = _Texts(self._take, self.seen)
        return self._text_groups[path, which].next()

    def key(self, context: int) -> int:
        token = self.tokens.varint()
        require(token <= len(self.keys) + 1, "a key's token is that of an earlier key")
        if token != 1:
            return max(token - 1, 0)
        self.keys.append(self._text(context, "keys"))
        require(len(self.keys[-1]) <= 1024, "a key in a path is at most 1,024 bytes long")
        name = re.sub(rb"[-0-9]", b"", self.keys[-1])
        self._key_names.append(min(self._names.setdefault(name, len(self._names)), 64))
        return len(self.keys)

    def member(self, context: int, key: int) -> int:
        step = (context, self._key_names[key - 1])
        if len(self._paths) < 255:
            self._paths.setdefault(step, len(self._paths) + 1)
        return self._paths.get(step, context)

    def scalars(self, context: int, kind: int, count: int) -> bytes:
        if (context, kind) not in self._scalar_groups:
            self._scalar_groups[context, kind] = self._take()
        return self._scalar_groups[context, kind].take(count * SCALAR_SIZES[kind])

    def string(self, context: int) -> bytes:
        return self._text(context, "strings")

    def decimal(self, context: int) -> bytes:
        if context not in self._decimal_groups:
            self._decimal_groups[context] = _Decimals(self._take, self.seen)
        return b"".join(varint(zigzag(part)) for part in self._decimal_groups[context].next())


def read_paths(data: Cursor, sizes: tuple[int, int, int], seen: Seen) -> tuple[bytes, bytes, bytes]:
    streams: list[Cursor] = []
    room = 2 * sum(sizes)
    for _ in range(data.varint()):
        size = data.varint()
        room -= size
        require(room >= 0, "the streams of paths are at most twice their lanes")
        layout = data.uint(1) if size else 0
        require(layout in (0, 2, 5), "a stream of a path is plain or in columns")
        seen.add(f"path stream layout {layout}")
        streams.append(Cursor(read_columns(data, size, layout == 5, seen) if layout else data.take(size)))

    joiner = _PathJoiner(streams, seen)
    while joiner.tokens.left():
        joiner.value(0, 0)
    require(not joiner.untaken and not any(stream.left() for stream in streams), "every stream of a path is used up")
    lanes = (b"".join(map(text, joiner.keys)), bytes(joiner.shape), bytes(joiner.side))
    require(tuple(map(len, lanes)) == sizes, "paths fill all three lanes")
    return lanes
