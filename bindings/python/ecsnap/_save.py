"""Opening a save, and what concerns the whole of it."""

import functools
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from . import _native
from ._catalog import Catalog, catalog_of
from ._errors import Error
from ._limits import Limits, numbers_of
from ._pool import Pool, Source
from ._values import EntityLike, Value, name_of, of_kind
from ._world import Node, World, summary_of

if TYPE_CHECKING:
    from ._native import SaveHandle

PathLike = str | os.PathLike[str]

_ALL_WORLDS = -1


@dataclass(frozen=True)
class Difference:
    """One way in which two saves differ. `change` is "added", "removed" or "changed", from `a` to `b`.

    `entity` is a slot, and `world` is None if each save has one.
    """

    subject: str
    change: str
    world: str | None
    entity: int | None
    pool: str | None
    name: str | None
    field: str
    a: Value
    b: Value


class Save:
    """An open save, which many threads may read.

    What it gives of a world is of its only one, and raises Error if it has several: take one of `worlds` then.
    """

    def __init__(self, handle: "SaveHandle", label: str) -> None:
        source = self._source = Source(handle)
        self._label = label
        facts = _native.describe(handle)

        def read_attachment(position: int) -> bytes:
            return _native.attachment(source.handle, position)

        worlds = [World(source, position, world) for position, world in enumerate(facts["worlds"])]
        self.format: str = facts["format"]
        self.metadata: dict[str, Value] = facts["metadata"]
        self.plugins: dict[str, Value] = facts["plugins"]
        """Versions by plugin id."""
        self.attachments: Mapping[str, bytes] = Catalog(
            "attachment", {name: functools.partial(read_attachment, i) for i, name in enumerate(facts["attachments"])}
        )
        self.worlds: Mapping[str, World] = catalog_of("world", {world.name: world for world in worlds})

    @property
    def world(self) -> World:
        """The only world."""
        if len(self.worlds) != 1:
            raise Error("invalid_argument", f"the save has the worlds {list(self.worlds)}; take one of save.worlds")
        return next(iter(self.worlds.values()))

    @property
    def pools(self) -> Mapping[str, Pool]:
        """The pools by stable id, or by "id#instance"."""
        return self.world.pools

    @property
    def resources(self) -> Mapping[str, Value]:
        """The plain values of the resources, by stable id."""
        return self.world.resources

    @property
    def entities(self) -> Pool:
        """The live entities, as a pool with no values."""
        return self.world.entities

    @property
    def shared_objects(self) -> Pool:
        """What the shared pointers point to, as a pool whose owners are the pointers."""
        return self.world.shared_objects

    def entity(self, entity: EntityLike) -> dict[str, Value]:
        """Gives an entity's components by stable id. Raises NotFoundError if it is not alive."""
        return self.world.entity(entity)

    def outline(self) -> dict[int, Node]:
        """Gives each entity's name, parent, children, tags and pairs, by slot."""
        return self.world.outline()

    def verify(self) -> None:
        """Checks every block, entity and value. Raises Error for the first that is damaged."""
        _native.verify(self._source.handle)

    def hash(self) -> int:
        """Gives the hash of the state, which `ecsnap hash` prints in hexadecimal. Raises Error on meeting damage."""
        return _native.state_hash(self._source.handle, _ALL_WORLDS)

    def diff(self, other: "Save", *, ignore_metadata: bool = False, most: int | None = None) -> list[Difference]:
        """Gives what changes from this save to the other. Raises Error on meeting damage or a limit."""
        if not isinstance(other, Save):
            raise TypeError(f"diff takes a save that ecsnap.open has given, and not {other!r}")
        count = sys.maxsize if most is None else max(most, 0)
        differences = []
        for facts in _native.diff(self._source.handle, other._source.handle, ignore_metadata, count):
            for text in ("world", "pool", "name", "field"):
                facts[text] = facts[text] and name_of(facts[text])
            for side, save in (("a", self), ("b", other)):
                facts[side] = of_kind(facts[side], save._kind_of(facts))
            differences.append(Difference(**facts))
        return differences

    def _kind_of(self, difference: dict[str, Value]) -> str:
        if difference["subject"] == "attachment":
            return "opaque"
        name = difference["world"]
        world = next(iter(self.worlds.values()), None) if name is None else self.worlds.get(name)
        if world is None or difference["subject"] not in ("component", "resource"):
            return ""
        pools = world.pools if difference["subject"] == "component" else world.resource_pools
        return pools[difference["pool"]].kind if difference["pool"] in pools else ""

    def close(self) -> None:
        """Lets the file go. Tables, streams and values stay good, and any further reading raises Error."""
        self._source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        holds = summary_of(self.world) if len(self.worlds) == 1 else f"worlds {list(self.worlds)}"
        return f"<ecsnap.Save {self._label}: {holds}>"


def open(  # noqa: A001
    path: PathLike | bytes | bytearray | memoryview, *, tick: int | None = None, limits: Limits | None = None
) -> Save:
    """Opens a save of any format, from its path or its bytes, or a journal at `tick` or else at its newest.

    Raises Error if the file is missing, foreign, newer or past `limits`. A binary save's blocks are checked when they
    are read, so a later call may find damage.
    """
    if isinstance(path, bytes | bytearray | memoryview):
        if tick is not None:
            raise Error("invalid_argument", "a journal is opened by its path")
        return Save(_native.open_bytes(bytes(path), numbers_of(limits)), "in memory")
    label = repr(os.fspath(path))
    if tick is None:
        return Save(_native.open_file(os.fsencode(path), numbers_of(limits)), label)
    return Save(_native.open_tick(os.fsencode(path), tick, numbers_of(limits)), f"{label} at tick {tick}")


def ticks(journal: PathLike, *, limits: Limits | None = None) -> list[int]:
    """Gives a journal's ticks in ascending order. Raises Error if the file is no journal."""
    return _native.ticks(os.fsencode(journal), numbers_of(limits))
