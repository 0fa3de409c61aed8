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


def _names_rows(stable_id: bytes) -> bool:
    return stable_id not in (b"", _ASIDE, *_MARKS) and b"#" not in stable_id


def is_marks(stable_id: bytes, instance: bytes, resource: bool) -> bool:
    parts = _parts(instance) if stable_id in _MARKS else []
    if len(parts) == 5:
        return stable_id == b"ecsnap.due" and _is_migration(parts[:3]) and _names_rows(parts[3])
    return not resource and _is_migration(parts)


def is_aside(stable_id: bytes, instance: bytes) -> bool:
    parts = _parts(instance) if stable_id == _ASIDE else []
    if len(parts) < 3 or not _names_rows(parts[0]):
        return False
    return all(parts[i] in (b"due", b"done") and _is_migration(parts[i + 1 : i + 4]) for i in range(3, len(parts), 4))
