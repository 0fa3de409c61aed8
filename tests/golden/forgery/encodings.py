"""The encodings that format 1.1 added: ranks, the later filters and paths."""

from dataclasses import replace

from reader.cursor import text, uint, varint, zigzag
from reader.frame import KEPT, RANKED, SPARE
from reader.schema import Kind
from reader.world import FREE, LIVE

from .container import Chunk, copies, seal
from .parts import (
    CATALOG,
    KEYED,
    MANIFEST,
    Cases,
    Laid,
    all_are,
    block,
    column,
    listed,
    raw_lane,
    slots,
    u32s,
    value,
    varints,
)

_ORDER = replace(listed(LIVE, 2, 0), flags=KEPT)


def _ranked(owners: bytes = u32s(0), order: Chunk = _ORDER, copied: bool = True) -> bytes:
    chunks = [MANIFEST, CATALOG, slots(), order, listed(FREE, 1), block(flags=RANKED, owners=owners, fixed=b"\7")]
    return seal(chunks, spares=copies(chunks) + [replace(order, flags=order.flags | SPARE)] * copied)


def _whole(width: int, *numbers: int) -> bytes:
    return b"\0" + b"".join(uint(number % 256**width, width) for number in numbers)


def _later(width: int, n: int, data: bytes) -> bytes:
    return raw_lane(Laid(width * n, bytes([5, 1, width]) + data))


def _decimals(width: int, places: int, *wholes: int) -> bytes:
    """A stray, and then these."""
    codes = b"\x08\0" + b"\1" * len(wholes)
    return bytes([7, places]) + codes + _whole(width, 12345) + _whole(width, *wholes)


def _paths(sizes: tuple[int, int, int], *streams: bytes, layout: int = 0) -> bytes:
    data = b"\6" + varints(*sizes[1:], len(streams))
    data += b"".join(varint(len(stream)) + (stream and bytes([layout]) + stream) for stream in streams)
    return value([KEYED], Laid(sizes[0], data), Laid(sizes[1], b""), side=Laid(sizes[2], b""))


_KEY = (b"\0\1", b"key\0")


def _member(tokens: bytes, shape: int, side: int, *streams: bytes) -> bytes:
    """An object whose one member has these tokens."""
    return _paths((4, 3 + shape, side), b"\x10\1" + tokens + b"\0", *_KEY, *streams)


def _texts() -> bytes:
    """Every kind of token, and a pattern with more numbers than there are groups."""
    printed = [b"at -0.05, 7", b"at 1.95, 8", b"\0\1", b"plain", b"at 0, -9223372036854775808"]
    tokens, letters = b"\1" + bytes([1, 0, 2, 1, 3]), b"at \1, \1\0" + text(b"\0\1") + b"plain\0"
    codes, parts = bytes([194, 192, 0, 1, 1, 1]), varints(zigzag(95), 0)
    heads, tails = bytes([0, zigzag(-1), zigzag(7), zigzag(1), zigzag(8), 0, 0xFF]), varint(2**57 - 1)
    side = sum(map(len, printed))
    return _member(b"\x14\5" + b"\x0e" * 5, 12, side, tokens, letters, codes, parts, heads, tails)


def _many_paths() -> bytes:
    """More names and more paths than get numbers of their own: 80 members, each nested five deep."""
    names = [bytes([65 + i // 26, 97 + i % 26]) for i in range(80)]
    tokens = b"".join(b"\1" + (b"\x10" + varint(i + 2)) * 4 + b"\3" + b"\0" * 4 for i in range(80))
    # The first 51 members get five paths each, and the rest stay at the top.
    values = [bytes([i]) for i in range(51)] + [bytes(range(51, 80))]
    keys = (b"\0" + b"\1" * 80, b"".join(name + b"\0" for name in names))
    return _paths((240, len(tokens) + 2, 80), b"\x10" + tokens + b"\0", *keys, *values)


def forged() -> Cases:
    files = {
        "ranked-owners": _ranked(),
        "paths-texts": _texts(),
        "paths-many": _many_paths(),
        "paths-far-exponent": _member(b"\x20", 1, 3, b"\xff", varints(zigzag(300), zigzag(-7)), b"", b""),
    }
    for width in (1, 2, 4, 8):
        files[f"dictionary-{width}"] = _later(width, 4, b"\x08\3" + _whole(width, -1, 9, 9) + _whole(width, 2, 0, 0, 1))
    for width in (4, 8):
        extremes = (0, 1, -3, 16_777_217, 2**31 - 1, 1 - 2**31)
        columns = b"".join(_decimals(width, places, *extremes) for places in (0, 1, 5, 18))
        files[f"decimal-floats-{width}"] = raw_lane(Laid(width * 28, bytes([5, 4, *[width] * 4]) + columns))
    return all_are("loads", files)


def refused() -> Cases:
    scalar = varint(Kind.U8)
    one_text = (b"\x0e", 2, 1)
    corrupt = {
        "rank-past-end": _ranked(u32s(2)),
        "ranks-order-not-kept": _ranked(order=listed(LIVE, 2, 0)),
        "ranks-order-not-copied": _ranked(copied=False),
        "decimal-in-layout-2": column(4, 2, _decimals(4, 1, 5)),
        "dictionary-in-layout-2": column(1, 1, b"\x08\1\0\7\0\0"),
        "filter-9": _later(1, 1, b"\x09\0"),
        "decimal-width-2": _later(2, 2, _decimals(2, 1, 5)),
        "decimal-places-19": _later(4, 2, _decimals(4, 19, 5)),
        "decimal-range": _later(8, 2, _decimals(8, 1, 2**31)),
        "dictionary-nested": _later(1, 1, b"\x08\1" + b"\x08\1\0\7\0\0" + b"\0\0"),
        "dictionary-too-large": _later(1, 1, b"\x08\2\0\7\7\0\0"),
        "dictionary-place": _later(1, 1, b"\x08\1\0\7\0\1"),
        "paths-in-fixed-lane": raw_lane(Laid(1, b"\6\0\0\0")),
        "paths-stream-layout-1": _paths((4, 4, 0), b"\x10\1\0\0", *_KEY, layout=1),
        "paths-too-large": _member(scalar, 1, 1, bytes(20)),
        "paths-stream-missing": _member(scalar, 1, 1),
        "paths-stream-left-over": _member(scalar, 1, 1, b"a", b""),
        "paths-short-of-lanes": _member(scalar, 1, 2, b"a"),
        "paths-key-token": _paths((4, 4, 0), b"\x10\2\0\0", *_KEY),
        "paths-key-too-long": _paths((1027, 4, 0), b"\x10\1\0\0", b"\0\1", b"a" * 1025 + b"\0"),
        "paths-decimal-code": _member(b"\x20", 1, 2, b"\0", b"", b"", b""),
        "paths-five-groups": _member(*one_text, b"\5\1", b"a\0", *[b""] * 20),
        "paths-text-token": _member(*one_text, b"\0\3", b""),
        "paths-number-places": _member(*one_text, b"\1\1", b"\1\0", b"\xff", b"\2\0", b"", b""),
    }
    misplaced = seal([MANIFEST, CATALOG, slots(), replace(_ORDER, flags=RANKED)])
    return all_are("corrupt", corrupt) | all_are("newer", {"ranked-live-order": misplaced})
