"""What the format offers and what it forbids, so that the golden files can be shown to leave nothing out."""

import ast
from collections.abc import Iterator
from pathlib import Path

import reader
from reader.frame import Type
from reader.schema import SCALAR_SIZES, Kind, Tag
from reader.world import LIVE, SHARED, SLOTS

_TAGS = [*SCALAR_SIZES, *(tag.value for tag in Tag)]

_ENCODINGS = {
    *(f"codec {codec}" for codec in range(3)),
    *(f"layout {layout}" for layout in (0, 1, 2, 3, 5, 6)),
    *(f"path stream layout {layout}" for layout in (0, 2, 5)),
    *(f"text token {token}" for token in range(4)),
    *(f"stream layout {layout}" for layout in (0, 2)),
    *(f"decimal mode {mode}" for mode in (0, 1)),
    *(f"plane bits {bits}" for bits in (0, 1, 2, 4, 8)),
    *(f"filter {n} width {width}" for n in range(9) for width in (1, 2, 4, 8) if n not in (6, 7) or width >= 4),
    *(f"kind {kind.value}" for kind in Kind),
    *(f"tag {tag}" for tag in _TAGS),
    *(f"streamed tag {tag}" for tag in _TAGS),
    *(f"continued type {kind.value}" for kind in Type if kind != Type.FOOTER),
    *(f"several blocks in section {section}" for section in (SLOTS, LIVE, SHARED, SHARED + 1)),
    "columns with a tail",
    "ranks",
    "numbers in texts",
    "decimals with wholes",
    "decimals without wholes",
}

OF_DELTAS = {
    *(f"form {form}" for form in range(3)),
    *(f"order {order}" for order in range(4)),
    *(f"jump from end {end}" for end in range(2)),
    "filtered table",
    "short table",
    "stepped column",
    "plain column",
    "wide rows",
    "new keys",
    "moved object",
    "edited holes",
    "hidden frame",
}

OF_PACKETS = {*(f"kind {kind}" for kind in range(5)), *(f"operation {operation}" for operation in (1, 2, 3))}


def _features(snapshot: reader.Snapshot) -> dict[str, object]:
    """Each is true if the file has it."""
    manifest = snapshot.manifest
    catalogs = [world.catalog for world in snapshot.worlds.values()]
    pools = [pool for catalog in catalogs for pool in catalog.pools]
    return {
        "metadata": manifest.metadata,
        "plugins": manifest.plugins,
        "migrations": any(world.migrations for world in manifest.worlds.values()),
        "attachments": snapshot.attachments,
        "several worlds": len(catalogs) > 1,
        "free slots": any(catalog.free for catalog in catalogs),
        "unused slots": any(catalog.unused for catalog in catalogs),
        "retired slots": any(catalog.live + catalog.free < catalog.slots for catalog in catalogs),
        "shared objects": any(world.sections[SHARED].rows for world in snapshot.worlds.values()),
        "named pools": any(pool.instance for pool in pools),
        "resources": any(pool.resource for pool in pools),
        "holes": any(pool.holes for pool in pools),
        "versions": any(pool.version for pool in pools),
        "owners of types": any(pool.owner for pool in pools),
        "references unknown": any(pool.references_unknown for pool in pools),
        "parent role": any(pool.role == 1 for pool in pools),
        "name role": any(pool.role == 2 for pool in pools),
        "hints of nodes": any(0 in node.hints for pool in pools for node in pool.schema),
        "hints of members": any(any(node.hints) for pool in pools for node in pool.schema),
        "read-only members": any(member.read_only for pool in pools for node in pool.schema for member in node.members),
    }


def exercised(snapshots: list[reader.Snapshot]) -> set[str]:
    found = {name for snapshot in snapshots for name, has in _features(snapshot).items() if has}
    return found.union(*(snapshot.seen for snapshot in snapshots))


def not_exercised(snapshots: list[reader.Snapshot]) -> set[str]:
    return (_ENCODINGS | set(_features(snapshots[0]))) - exercised(snapshots)


def rules() -> Iterator[str]:
    """Every rule by which the second reader refuses a file, from its source."""
    for path in Path(reader.__file__).parent.glob("*.py"):
        for call in ast.walk(ast.parse(path.read_text())):
            match call:
                case ast.Call(func=ast.Name(id="require" | "RefusedError"), args=[_, ast.Constant(value=rule), *_]):
                    yield rule
