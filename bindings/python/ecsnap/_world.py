"""One world of a save."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._catalog import Catalog, catalog_of
from ._pool import ENTITIES, SHARED_OBJECTS, Pool, Source
from ._values import Entity, EntityLike, Value, entity_numbers, name_of, of_kind


@dataclass
class Node:
    """An entity's place in the hierarchy. A pair is a relation and a target, each a name or an entity."""

    entity: Entity
    name: str | bytes | None
    parent: Entity | None
    order: int
    tags: list[str | bytes]
    pairs: list[tuple[Value, Value]]
    inactive: bool
    children: list[Entity] = field(default_factory=list)


class World:
    """The entities, pools and resources of one world. What reads them raises Error on meeting damage or a limit."""

    def __init__(self, source: Source, position: int, facts: dict[str, Any]) -> None:
        self._source = source
        self._position = position
        self._by_position = [Pool(source, position, i, pool) for i, pool in enumerate(facts["pools"])]
        both = list(zip(self._by_position, facts["pools"], strict=True))
        resources = {pool.key: pool for pool, its in both if its["resource"]}
        self.name = name_of(facts["name"])
        self.migrations: list[dict[str, Any]] = facts["migrations"]
        self.pools: Mapping[str, Pool] = catalog_of(
            "pool", {pool.key: pool for pool, its in both if not its["resource"]}
        )
        """By stable id, or by "id#instance"."""
        self.resources: Mapping[str, Value] = Catalog("resource", {key: pool.value for key, pool in resources.items()})
        """Plain values."""
        self.resource_pools: Mapping[str, Pool] = catalog_of("resource", resources)
        """The resources again, each as a table of one row."""
        self.entities = Pool(source, position, ENTITIES, {"key": "entities", "rows": facts["entities"]})
        """The live entities, as a pool with no values."""
        self.shared_objects = Pool(source, position, SHARED_OBJECTS, {"key": "shared objects"})
        """What the shared pointers point to, as a pool whose owners are the pointers."""

    def entity(self, entity: EntityLike) -> dict[str, Value]:
        """Gives an entity's components by stable id. Raises NotFoundError if it is not alive."""
        found = _native.components(self._source.handle, self._position, entity_numbers(entity))
        rows = ((self._by_position[position], value) for position, value in found["components"])
        return {pool.key: of_kind(value, pool.kind) for pool, value in rows}

    def outline(self) -> dict[int, Node]:
        """Gives each entity's name, parent, children, tags and pairs, by slot."""
        nodes = {}
        for facts in _native.outline(self._source.handle, self._position):
            facts["pairs"] = [tuple(pair) for pair in facts["pairs"]]
            nodes[facts["entity"].slot] = Node(**facts)
        for node in sorted(nodes.values(), key=lambda node: node.order):
            parent = nodes.get(node.parent.slot) if node.parent else None
            if parent and parent.entity == node.parent:
                parent.children.append(node.entity)
        return nodes

    def hash(self) -> int:
        """Gives the hash of this world's state."""
        return _native.state_hash(self._source.handle, self._position)

    def __repr__(self) -> str:
        return f"<ecsnap.World {self.name!r}: {summary_of(self)}>"


def summary_of(world: World) -> str:
    return f"{len(world.entities)} entities, {len(world.pools)} pools, {len(world.resources)} resources"
