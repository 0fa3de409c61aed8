"""Writes a save's tables as Parquet or CSV files, through pyarrow."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow
import pyarrow.csv
import pyarrow.parquet

from ._errors import Error
from ._pool import Pool
from ._save import Save
from ._values import Value, bytes_of

# A spreadsheet would read these as a formula, a number, a date or a truth value. An apostrophe is guarded too, so that
# taking one off the front always gives the text back.
_NOT_TEXT = re.compile(r"['\t\r\n]|\s*([=+\-@\uff1d\uff0b\uff0d\uff20]|[.,$(]?\d|(true|false)\s*$)", re.IGNORECASE)
_LONGEST_NAME = 200


def guarded(text: str) -> str:
    return "'" + text if _NOT_TEXT.match(text) else text


class _FileNames:
    """Names that stay inside their folder, and that differ even where case is ignored."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def of(self, name: str) -> str:
        safe = re.sub(rb"[^\w.#-]|^[.-]|\.$", lambda byte: b"%%%02X" % byte[0][0], bytes_of(name)).decode()
        safe = safe[:_LONGEST_NAME] or "%"
        if safe.lower() in self._taken:
            safe += f"~{len(self._taken)}"
        self._taken.add(safe.lower())
        return safe


def _tables(save: Save) -> Iterator[tuple[Path, Pool]]:
    folders = _FileNames()
    for world in save.worlds.values():
        folder = Path() if len(save.worlds) == 1 else Path(folders.of(world.name))
        names, resource_names = _FileNames(), _FileNames()
        yield folder / names.of("_entities"), world.entities
        if len(world.shared_objects):
            yield folder / names.of("_shared_objects"), world.shared_objects
        resources = folder / names.of("_resources")
        yield from ((folder / names.of(key), pool) for key, pool in world.pools.items())
        yield from ((resources / resource_names.of(key), pool) for key, pool in world.resource_pools.items())


def _text_of(value: Value) -> str:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False, default=_text_of)
    return value.hex() if isinstance(value, bytes) else str(value)


def _flat_columns(name: str, column: Value) -> Iterator[tuple[str, Value]]:
    """A struct becomes a column for each field, a list becomes JSON, and bytes become hexadecimal."""
    types = pyarrow.types
    if types.is_struct(column.type):
        for field, part in zip(column.type, column.flatten(), strict=True):
            yield from _flat_columns(f"{name}.{field.name}", part)
    elif types.is_duration(column.type):
        yield f"{name}.{column.type.unit}", column.view(pyarrow.int64())
    elif types.is_primitive(column.type):
        yield name, column
    else:
        texts = [None if value is None else guarded(_text_of(value)) for value in column.to_pylist()]
        yield name, pyarrow.array(texts, pyarrow.large_string())


def _flat(batch: Value) -> Value:
    columns = [flat for pair in zip(batch.schema.names, batch.columns, strict=True) for flat in _flat_columns(*pair)]
    # A field "a.b" and the field "b" of a struct "a" would share a name.
    names: dict[str, None] = {}
    for name, _ in columns:
        distinct = guarded(name)
        while distinct in names:
            distinct += f"_{len(names)}"
        names[distinct] = None
    return pyarrow.record_batch([column for _, column in columns], names=list(names))


def _write(pool: Pool, path: Path, file_format: str) -> None:
    batches = pyarrow.RecordBatchReader.from_stream(pool)
    with path.open("wb") as file:
        if file_format == "parquet":
            with pyarrow.parquet.ParquetWriter(file, batches.schema, compression="zstd") as writer:
                for batch in batches:
                    writer.write_batch(batch)
            return
        with pyarrow.csv.CSVWriter(file, _flat(pyarrow.RecordBatch.from_pylist([], batches.schema)).schema) as writer:
            for batch in batches:
                writer.write_batch(_flat(batch))


def export(save: Save, folder: Path, file_format: str, *, strings_as_bytes: bool = False) -> list[Path]:
    """Writes a file for each table, and gives their paths. If one fails, no file in the folder is replaced."""
    drafts: dict[Path, Path] = {}
    try:
        for name, pool in _tables(save):
            path = folder / f"{name}.{file_format}"
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.tmp")
            try:
                _write(pool.strings_as_bytes() if strings_as_bytes else pool, drafts[path], file_format)
            except pyarrow.ArrowException as failure:
                advice = "; --strings-as-bytes exports it" if "UTF-8" in str(failure) else ""
                raise Error("incompatible", f"pool {pool.key!r}: {failure}{advice}") from failure
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return list(drafts)
