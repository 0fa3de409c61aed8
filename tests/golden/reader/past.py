"""The names of the pools about migrations."""

import re

OF_PAST = 8
_MARKS = (b"ecsnap.due", b"ecsnap.done")
_ASIDE = b"ecsnap.aside"


def _parts(name: bytes) -> list[bytes]:
    """Empty if the name is no list of netstrings."""
    parts = []
    while name:
        size, _, name = name.partition(b":")
        if not size.isdigit() or name[int(size) : int(size) + 1] != b",":
            return []
        parts.append(name[: int(size)])
        name = name[int(size) + 1 :]
    return parts


def _is_migration(parts: list[bytes]) -> bool:
    return len(parts) == 3 and re.fullmatch(rb"-?[0-9]+", parts[2]) is not None and -(2**31) <= int(parts[2]) < 2**31


def is_marks(stable_id: bytes, instance: bytes) -> bool:
    return stable_id in _MARKS and _is_migration(_parts(instance))


def is_aside(stable_id: bytes, instance: bytes) -> bool:
    parts = _parts(instance) if stable_id == _ASIDE else []
    if len(parts) < 3 or parts[0] in (b"", _ASIDE, *_MARKS) or b"#" in parts[0]:
        return False
    return all(parts[i] in (b"due", b"done") and _is_migration(parts[i + 1 : i + 4]) for i in range(3, len(parts), 4))
