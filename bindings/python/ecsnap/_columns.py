"""Reads a column of any library's table as plain values."""

from typing import Any

from ._errors import NotFoundError
from ._values import EntityLike, Value


def _as_list(column: Value) -> list[Value]:
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def _columns_of(table: Value, wanted: list[str]) -> dict[str, list[Value]]:
    """Gives those of the columns that the table has."""
    if hasattr(table, "fetchall") and hasattr(table, "columns"):
        rows = table.fetchall()
        return {name: [row[i] for row in rows] for i, name in enumerate(table.columns) if name in wanted}
    if hasattr(table, "__arrow_c_stream__") and not hasattr(table, "__getitem__"):
        import pyarrow

        table = pyarrow.table(table)
    names: Any = table.column_names if hasattr(table, "column_names") else getattr(table, "columns", table)
    return {name: _as_list(table[name]) for name in wanted if name in names}


def owners_and_values(table: object, column: str) -> list[tuple[EntityLike, Value]]:
    """Raises NotFoundError if a column is missing, and ValueError if their lengths differ."""
    columns = _columns_of(table, ["_slot", "_generation", column])
    for name in ("_slot", column):
        if name not in columns:
            raise NotFoundError("not_found", f"the table has no column {name!r}")
    if len({len(values) for values in columns.values()}) != 1:
        raise ValueError(f"the columns {list(columns)} differ in length")
    owners = columns["_slot"]
    if "_generation" in columns:
        owners = list(zip(owners, columns["_generation"], strict=True))
    return list(zip(owners, columns[column], strict=True))
