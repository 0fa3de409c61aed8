"""Compares all that the second reader found in a file with the library's JSON of it."""

from collections.abc import Iterator

from json_values import Json, JsonValues, ids, key, schema_hints, string
from reader import Snapshot
from reader.schema import Kind, Node
from reader.tables import Migration, Pool
from reader.world import FREE, LIVE, SHARED, Section, World

# What is compared, then the second reader's answer, then the library's.
Pairs = Iterator[tuple[str, object, object]]


def _components(entity: Json) -> dict[bytes, Json]:
    """The built-in components are members of the entity itself."""
    found = {key(name): value for name, value in entity["components"].items()}
    if "parentId" in entity:
        found[b"ecsnap.parent"] = {"entity": entity["parentId"], "order": entity.get("siblingOrder", 0)}
    if "name" in entity:
        found[b"ecsnap.name"] = {"text": entity["name"]}
    if "tags" in entity:
        found[b"ecsnap.tags"] = {"names": entity["tags"]}
    if entity.get("isActive") is False:
        found[b"ecsnap.inactive"] = {}
    return found


def _members(json: Json, name: str) -> dict[bytes, Json]:
    return {key(member): value for member, value in json.get(name, {}).items()}


def _name(pool: Pool) -> bytes:
    return pool.id + b"#" + pool.instance if pool.instance else pool.id


def _slots(world: World, json: Json) -> Pairs:
    live, free = world.sections[LIVE].owners, world.sections[FREE].owners
    theirs = [(entity["id"], entity.get("generation", 0)) for entity in json["entities"]]
    yield "entities", [(slot, world.generations[slot]) for slot in live], theirs
    yield "free list", [(slot, world.generations[slot]) for slot in free], ids(json.get("free", []))
    yield "unused", world.catalog.unused, json.get("neverUsed", 0)
    known = dict(theirs + ids(json.get("free", [])) + ids(json.get("retired", [])))
    yield "slots", world.generations, [known.get(slot, 0) for slot in range(max(known, default=-1) + 1)]


def _pool(pool: Pool, section: Section, rows: dict[int, Json], json: Json, values: JsonValues) -> Pairs:
    name = _name(pool)
    entry = _members(json, "resourceSchemas" if pool.resource else "schemas").get(name, {})
    yield f"owner of {name!r}", pool.owner, string(entry.get("owner", ""))
    yield f"version of {name!r}", pool.version, entry.get("version", 0)
    yield f"flag of {name!r}", pool.references_unknown, entry.get("referencesUnknown", False)
    hints = {hint for node in pool.schema for hint in node.hints.values()}
    yield f"hints of {name!r}", hints, schema_hints(entry.get("type"))
    if pool.resource:
        theirs = [_members(json, "resources")[name]]
    else:
        order = [slot for slot, _ in ids(_members(json, "orders").get(name, rows))]
        yield f"rows of {name!r}", len(section.owners), len(rows)
        yield f"owners of {name!r}", section.owners, order
        yield f"holes of {name!r}", pool.holes, [place for place, _ in ids(_members(json, "holes").get(name, []))]
        theirs = [rows[slot] for slot in order]
    for row, (ours, value) in enumerate(zip(section.values, theirs, strict=True)):
        yield f"row {row} of {name!r}", ours, values.value(value, pool.schema, 0, entry.get("kinds"))


def _world(world: World, json: Json) -> Pairs:
    yield from _slots(world, json)
    values = JsonValues({entity["id"]: entity.get("generation", 0) for entity in json["entities"]})
    rows: dict[bytes, dict[int, Json]] = {}
    for entity in json["entities"]:
        for name, value in _components(entity).items():
            rows.setdefault(name, {})[entity["id"]] = value
    ours = {(pool.resource, _name(pool)) for pool in world.catalog.pools if pool.rows}
    yield "pools", ours, {(False, name) for name in rows} | {(True, name) for name in _members(json, "resources")}
    for pool, section in world.pools():
        yield from _pool(pool, section, rows.get(_name(pool), {}), json, values)
    shared = [
        values.value(one, [Node(Kind.KEYED)], 0, json.get("sharedKinds")) for one in json.get("sharedObjects", [])
    ]
    yield "shared objects", world.sections[SHARED].values, shared


def pairs(snapshot: Snapshot, json: Json) -> Pairs:
    manifest = snapshot.manifest
    yield "metadata", manifest.metadata, {name: string(text) for name, text in _members(json, "metadata").items()}
    yield "plugins", manifest.plugins, {name: string(text) for name, text in _members(json, "plugins").items()}
    attachments = {name: bytes.fromhex("".join(lines)) for name, lines in _members(json, "attachments").items()}
    yield "attachments", snapshot.attachments, attachments
    worlds = {string(world.get("name", "")): world for world in json.get("worlds", [json])}
    yield "worlds", set(snapshot.worlds), set(worlds)
    for name, world in worlds.items():
        had = [Migration(string(m.get("owner", "")), string(m["id"]), m["order"]) for m in world.get("migrations", [])]
        yield "migrations", manifest.worlds[name].migrations, had
        yield from _world(snapshot.worlds[name], world)
