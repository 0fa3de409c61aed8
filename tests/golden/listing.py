"""expected.txt, the list of golden files."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import reader

FOLDER = Path(__file__).parent / "files"
LIST = Path(__file__).parent / "expected.txt"


@dataclass(frozen=True)
class Entry:
    name: str
    outcome: str
    crc: str
    rule: str = ""

    def line(self) -> str:
        return f"{self.name:<44} {self.outcome:<16} {self.crc} {self.rule}".rstrip() + "\n"


def path_of(name: str) -> Path:
    return FOLDER / f"{name}.snap"


def names_on_disk() -> list[str]:
    return sorted(path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.snap"))


def listed() -> dict[str, Entry]:
    lines = [line.split(maxsplit=3) for line in LIST.read_text().splitlines() if not line.startswith("#")]
    return {fields[0]: Entry(*fields) for fields in lines}


def examine(name: str, data: bytes) -> tuple[Entry, reader.Snapshot | None]:
    """What the second reader makes of a file."""
    crc = f"{zlib.crc32(data):08x}"
    try:
        snapshot = reader.read(data)
    except reader.RefusedError as refusal:
        return Entry(name, refusal.code, crc, refusal.rule), None
    return Entry(name, f"{reader.file_hash(snapshot):016x}", crc), snapshot
