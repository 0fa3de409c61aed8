"""The terms of "Notation"."""

from collections.abc import Callable
from typing import TypeVar

from .errors import require

T = TypeVar("T")

# Each part of the reader adds what it meets, such as "filter 3", so that a test can tell what a file exercises.
Seen = set[str]


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def left(self) -> int:
        return len(self.data) - self.at

    def take(self, size: int) -> bytes:
        require(size <= self.left(), "a read stays within its data")
        self.at += size
        return self.data[self.at - size : self.at]

    def rest(self) -> bytes:
        return self.take(self.left())

    def uint(self, width: int) -> int:
        return int.from_bytes(self.take(width), "little")

    def varint(self) -> int:
        value = shift = 0
        while (byte := self.uint(1)) & 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
        value |= byte << shift
        require(value < 2**64, "a varint fits 64 bits")
        require(byte != 0 or shift == 0, "a varint is in its shortest form")
        return value

    def varint32(self) -> int:
        value = self.varint()
        require(value < 2**32, "a varint32 fits 32 bits")
        return value

    def text(self) -> bytes:
        return self.take(self.varint())

    def flags(self, known: int) -> int:
        value = self.varint()
        require(value & 0xFF & ~known == 0, "the low eight bits of flags are known", "newer")
        return value & known

    def list_of(self, item: Callable[["Cursor"], T]) -> list[T]:
        return [item(self) for _ in range(self.varint())]

    def frames(self, item: Callable[["Cursor"], T]) -> list[T]:
        return [item(Cursor(self.text())) for _ in range(self.varint())]


def unzigzag(number: int) -> int:
    return (number >> 1) ^ -(number & 1)


def zigzag(number: int) -> int:
    return 2 * number if number >= 0 else -2 * number - 1


def signed(number: int, width: int) -> int:
    """The two's complement meaning of the low `width` bytes."""
    half = 1 << (8 * width - 1)
    return (number + half) % (2 * half) - half


def uint(number: int, width: int) -> bytes:
    return number.to_bytes(width, "little")


def varint(number: int) -> bytes:
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)
    return bytes(out)


def text(data: bytes) -> bytes:
    return varint(len(data)) + data
