"""A pool: the rows of one component."""

import copy
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import Error
from ._values import EntityLike, Value, bytes_of, entity_numbers, name_of, of_kind

if TYPE_CHECKING:
    from ._native import SaveHandle

ENTITIES = -1
SHARED_OBJECTS = -2


class Source:
    """The open file that a save, its worlds and its pools share. A call that is under way keeps its own reference."""

    def __init__(self, handle: "SaveHandle") -> None:
        self._handle: SaveHandle | None = handle

    @property
    def handle(self) -> "SaveHandle":
        handle = self._handle
        if handle is None:
            raise Error("invalid_argument", "the save is closed")
        return handle

    def close(self) -> None:
        self._handle = None


class Pool:
    """Rows that pyarrow, polars, pandas and DuckDB take as a table, as often as they ask.

    Nothing is decoded before then, so it is they who report damage, with ecsnap's code at the start of the message.
    """

    def __init__(self, source: Source, world: int, position: int, facts: dict[str, Any]) -> None:
        self._source = source
        self._place = world, position
        self._rows: int | None = facts.get("rows")
        self._strings_as_bytes = False
        self.key = name_of(facts["key"])
        """The stable id, or "id#instance"."""
        self.kind: str = facts.get("kind", "")
        """The kind of a whole row, such as "structure", "keyed" or "opaque"."""
        self.type = name_of(facts.get("type", ""))
        """The schema as text."""
        self.owner = name_of(facts.get("owner", ""))
        """The plugin that it belongs to, if any."""
        self.version: int = facts.get("version", 0)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Gives a new stream of record batches, which outlives the save. It has the file's own types."""
        return _native.stream(self._source.handle, *self._place, self._strings_as_bytes)

    def strings_as_bytes(self) -> "Pool":
        """Gives the same rows with binary columns in place of text, for strings that are not UTF-8."""
        other = copy.copy(self)
        other._strings_as_bytes = True
        return other

    def schema(self) -> list[dict[str, Any]]:
        """Gives the nodes of the schema, the whole value first."""
        return _native.schema(self._source.handle, *self._stored_place())

    def _stored_place(self) -> tuple[int, int]:
        if self._place[1] in (ENTITIES, SHARED_OBJECTS):
            raise Error("invalid_argument", f"the {self.key} have no schema or fields; use items(), or a table")
        return self._place

    def items(self) -> Iterator[tuple[Any, Value]]:
        """Gives each row's owner and plain value, in the stored order. Raises Error on meeting damage."""
        for batch in itertools.count():
            rows = _native.rows(self._source.handle, *self._place, batch)
            if not rows:
                return
            for owner, value in rows:
                yield owner, of_kind(value, self.kind)

    def value(self, entity: EntityLike | None = None, field: str = "") -> Value:
        """Gives an entity's row, or a field such as "items[2].count". Raises NotFoundError if there is no such row."""
        found = _native.get(self._source.handle, *self._stored_place(), entity_numbers(entity), bytes_of(field))
        return of_kind(found, self.kind)

    def __len__(self) -> int:
        if self._rows is None:
            self._rows = sum(1 for _ in self.items())
        return self._rows

    def __repr__(self) -> str:
        rows = "" if self._rows is None else f": {self._rows} row{'s' * (self._rows != 1)}"
        return f"<ecsnap.Pool {self.key!r}{rows}{' of ' + self.type if self.type else ''}>"
