"""Changing a save."""

import contextlib
import os
import threading
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Self

from . import _native
from ._columns import ABSENT, Column, Comparison, Original, stored_cells
from ._errors import Error, NotFoundError, error_for
from ._limits import Limits, numbers_of
from ._pool import Pool
from ._save import PathLike, Save
from ._values import Entity, EntityLike, Value, bytes_of, entity_numbers, of_kind
from ._world import World

if TYPE_CHECKING:
    from ._native import EditorHandle


class Editor:
    """The edits to one world of a save. No file changes before the `with` block ends well, or before `write`.

    Where a call takes an entity, None means a resource. A call that raises changes nothing, but for `set_column`.
    Threads may share an editor, and take turns.
    """

    def __init__(self, path: PathLike, to: PathLike | None, world: str | None, limits: Limits | None) -> None:
        if b"\0" in os.fsencode(path):
            raise TypeError("an edit takes the path of a save, and not its bytes")
        self._label = repr(os.fspath(path))
        self._target = None if to is None else _target_of(to)
        self._lock = threading.RLock()
        self._handle: EditorHandle | None = _native.edit(os.fsencode(path), numbers_of(limits))
        self._why_ended = ""
        self._unwritten = to is not None
        self.original = Save(_native.editor_view(self._handle, False), self._label)
        """The save as it was opened."""
        self._view: Save | None = self.original
        names = list(self.original.worlds)
        if world is None and len(names) != 1:
            raise Error("invalid_argument", f"the save has the worlds {names}; give edit one of them as world=")
        self._before: World = self.original.worlds[names[0] if world is None else world]
        self._world = names.index(self._before.name)
        self._pool_keys = dict.fromkeys(self._before.pools)

    @contextlib.contextmanager
    def _turn(self, *, changes: bool = False) -> Iterator["EditorHandle"]:
        with self._lock:
            if self._handle is None:
                raise Error("invalid_argument", self._why_ended)
            yield self._handle
            if changes:
                self._unwritten, self._view = True, None

    def _end(self, why: str) -> None:
        with self._lock:
            if self._handle is not None:
                self._handle, self._why_ended = None, why

    def get(self, entity: EntityLike | None, pool: str, field: str = "") -> Value:
        """Gives a row or a field of it, with the edits so far. Raises NotFoundError if there is no such row."""
        with self._turn() as handle:
            value = _native.editor_get(handle, self._world, entity_numbers(entity), bytes_of(pool), bytes_of(field))
        pools = self._before.resource_pools if entity is None else self._before.pools
        return of_kind(value, pools[pool].kind if pool in pools else "")

    def entity(self, entity: EntityLike) -> dict[str, Value]:
        """Gives an entity's components, with the edits so far. Raises NotFoundError if it is not alive."""
        components = {}
        with self._turn() as handle:
            living = _native.editor_resolve(handle, self._world, entity_numbers(entity))
            for pool in self._pool_keys:
                with contextlib.suppress(NotFoundError):
                    components[pool] = self.get(living, pool)
        return components

    def view(self) -> Save:
        """Gives the save with the edits so far, which later ones do not change. After an edit it checks all of it."""
        with self._turn() as handle:
            if self._view is None:
                self._view = Save(_native.editor_view(handle, True), f"{self._label}, edited")
            return self._view

    @property
    def pools(self) -> Mapping[str, Pool]:
        """The pools of `view()`."""
        return self.view().worlds[self._before.name].pools

    @property
    def resources(self) -> Mapping[str, Value]:
        """The resources of `view()`."""
        return self.view().worlds[self._before.name].resources

    def set(self, entity: EntityLike | None, pool: str, field: str, value: object) -> None:
        """Replaces a field such as "items[2].count", or the whole row for "".

        Raises NotFoundError if there is no such row, and Error if there is no such field or the value does not fit it.
        """
        with self._turn(changes=True) as handle:
            _native.editor_set(handle, self._world, entity_numbers(entity), bytes_of(pool), bytes_of(field), value)

    def add(self, entity: EntityLike | None, pool: str, value: object) -> None:
        """Adds or replaces a row. Raises as `set` does, and unless the pool is built in or is in the save."""
        with self._turn(changes=True) as handle:
            _native.editor_add(handle, self._world, entity_numbers(entity), bytes_of(pool), value)
            if entity is not None:
                self._pool_keys[pool] = None

    def remove(self, entity: EntityLike | None, pool: str) -> None:
        """Removes a row, and keeps the order of the rest. Raises NotFoundError if there is no such row."""
        with self._turn(changes=True) as handle:
            _native.editor_remove(handle, self._world, entity_numbers(entity), bytes_of(pool))

    def create(self) -> Entity:
        """Makes the entity that the game would make next."""
        with self._turn(changes=True) as handle:
            return _native.editor_create(handle, self._world)

    def destroy(self, entity: EntityLike) -> None:
        """Removes an entity and its components. References to it stay dead. Raises NotFoundError if it is not alive."""
        with self._turn(changes=True) as handle:
            _native.editor_destroy(handle, self._world, entity_numbers(entity))

    def set_column(self, pool: str, field: str, table: object, *, column: str | None = None) -> None:
        """Sets a field in each row that the table's `_slot` names, from its column of that name or from `column`.

        The table is pyarrow's, polars's, pandas's or DuckDB's, which all need pyarrow, or a dict of lists. What it has
        not changed stays as it is stored. Raises as `set` does. If rows have changed by then, the whole edit ends, and
        nothing more is written.
        """
        key, path = bytes_of(pool), bytes_of(field)
        given = Column(table, field if column is None else column)
        with self._turn(changes=True) as handle:
            stored = self.pools[pool]
            cells, arrow_field = stored_cells(stored, field) if given.is_frame else ({}, None)
            comparison = Comparison(given.library, is_keyed=stored.kind == "keyed" and given.is_frame)
            has_changed = False
            for number, (slot, owner, cell) in enumerate(zip(given.slots, given.owners, given.cells, strict=True)):
                try:
                    plain = self._plain_value(owner, stored, field)
                    before = Original(cells.get(slot, ABSENT) if given.is_frame else plain, plain, arrow_field)
                    value = comparison.merged(cell, before)
                    if value is not plain and (value is not None or plain is not ABSENT):
                        _native.editor_set(handle, self._world, entity_numbers(owner), key, path, value)
                        has_changed = True
                except BaseException as failure:
                    if has_changed:
                        self._end(f"set_column failed at row {number} of its table, so the edit was dropped")
                    if isinstance(failure, Error):
                        raise error_for(failure.code, f"row {number} of the table: {failure.message}") from None
                    raise

    def _plain_value(self, entity: EntityLike, pool: Pool, field: str) -> Value:
        """Gives ABSENT where a keyed row lacks the member."""
        try:
            return self.get(entity, pool.key, field)
        except Error as failure:
            if failure.code == "invalid_argument" and pool.kind == "keyed":
                return ABSENT
            raise

    def write(self) -> None:
        """Checks the whole save, and writes it atomically in the format and codec that it had.

        Raises Error if the check fails, or with the code "io" if another program has written the file meanwhile.
        """
        with self._turn() as handle:
            if self._target is not None:
                _native.editor_write(handle, self._target)
            else:
                _native.editor_write(handle)
            self._unwritten = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        with self._lock:
            try:
                if failure is None and (self._unwritten or self._handle is None):
                    self.write()
            finally:
                self._end("the edit has ended")

    def __repr__(self) -> str:
        state = "ended" if self._handle is None else "not yet written" if self._unwritten else "nothing to write"
        return f"<ecsnap.Editor {self._label}: {state}>"


def _target_of(path: PathLike) -> bytes:
    target = os.fsencode(path)
    if target.lower().endswith((b".json", b".gz", b"/")):
        raise Error("invalid_argument", f"an edit writes a binary save, not {os.fspath(path)!r}; use ecsnap convert")
    return os.fsencode(os.path.abspath(path))  # noqa: PTH100


def edit(
    path: PathLike, *, to: PathLike | None = None, world: str | None = None, limits: Limits | None = None
) -> Editor:
    """Opens a save for a `with` block, which replaces the file, or writes the file `to`, only if it ends well.

    Raises as `open` does. A save that is not binary needs `to`, and one of several worlds needs `world`.
    """
    return Editor(path, to, world, limits)
