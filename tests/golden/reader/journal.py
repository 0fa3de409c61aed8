"""Journals that are whole. Any other raises ValueError or RefusedError, by no listed rule."""

import struct

import xxhash

from .cursor import Cursor, Seen
from .deltas import patch
from .errors import confirm
from .hashing import h
from .snapshot import read
from .state import State, state_of

_KEYFRAME = 1


def read_journal(journal: bytes, seen: Seen) -> dict[int, tuple[State, bytes]]:
    """By tick: the state and the extra bytes."""
    data = Cursor(journal)
    magic, version, salt, seal = struct.unpack("<8sIIQ", data.take(24))
    confirm((magic, version, seal) == (b"\x89JNL\r\n\x1a\n", 1, h(journal[:16])), "a journal starts with its header")
    ticks: dict[int, tuple[State, bytes]] = {}
    state: State | None = None
    while data.left():
        offset, header, before = data.at, data.take(48), seal
        magic, flags, tick, size, extra_size, own_salt, link, checksum, seal = struct.unpack("<3sBqQIIIQQ", header)
        confirm(seal == xxhash.xxh3_64_intdigest(header[:40], seed=offset), "a frame has its seal")
        confirm((magic, own_salt, link) == (b"FRM", salt, before % 2**32), "a frame follows the one before")
        stored, extra = data.take(size), data.take(extra_size)
        confirm(checksum == h(stored + extra), "a frame has its checksum")
        confirm(state is not None or bool(flags & _KEYFRAME), "the first frame is a keyframe")
        state = state_of(read(stored)) if state is None or flags & _KEYFRAME else patch(state, stored, seen)
        seen.update("hidden frame" for earlier in ticks if earlier >= tick)
        ticks = {earlier: kept for earlier, kept in ticks.items() if earlier < tick} | {tick: (state, extra)}
    return ticks
