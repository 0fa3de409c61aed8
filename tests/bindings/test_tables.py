"""Every kind of schema, through pyarrow, polars, pandas and DuckDB, and back into a save."""

import gc
import json
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

import duckdb
import pandas
import polars
import pyarrow
import pytest

import ecsnap
from samples import GOLDEN, POSITION, one_pool, write_save

EMPTY: dict[str, Any] = {"structure": []}
REFERENCE = {"slot": 1, "generation": 0}
BITS = (8, 16, 32, 64)

# By field: its type, two rows as JSON, and their cells.
FIELDS: dict[str, tuple[Any, list[Any], list[Any] | None]] = {
    "bool": ("bool", [True, False], None),
    **{f"i{n}": (f"i{n}", [-(2 ** (n - 1)), 2 ** (n - 1) - 1], None) for n in BITS},
    **{f"u{n}": (f"u{n}", [0, 2**n - 1], None) for n in BITS},
    "f32": ("f32", [0.5, -3.0], None),
    "f64": ("f64", [0.1, 1e300], None),
    "entity": ("entity", [1, None], [REFERENCE, None]),
    "shared": ("shared", [1, 0], [1, None]),
    "string": ("string", ["Zoë", ""], None),
    "wide": ({"list": "u16", "hint": "text"}, ["Zoë", ""], None),
    "enumeration": ({"enumeration": "i8", "values": {"grim": -1}}, ["grim", -7], ["grim", "-7"]),
    "structure": ({"structure": [["a", "u8"], ["none", EMPTY]]}, [{"a": 1, "none": {}}] * 2, [{"a": 1}] * 2),
    "tuple": ({"tuple": [["0", "u8"], ["1", "string"]]}, [[1, "a"]] * 2, [{"0": 1, "1": "a"}] * 2),
    "duration": ({"duration": [["ms", "i32"]]}, [{"ms": 1500}, {"ms": 0}], [timedelta(seconds=1.5), timedelta()]),
    "seconds": ({"duration": [["s", "f32"]]}, [{"s": 0.5}, {"s": 2}], [0.5, 2]),
    "array": ({"array": "u16", "count": 2}, [[1, 2], [3, 4]], None),
    "list": ({"list": {"list": "string"}}, [[["a"], []], []], None),
    "map": (
        {"list": {"tuple": [["0", "string"], ["1", "u8"]]}, "hint": "map"},
        [[["k", 1]], []],
        [[{"key": "k", "value": 1}], []],
    ),
    "optional": ({"optional": {"array": "u8", "count": 1}}, [[1], None], None),
    "twice": ({"optional": {"optional": "string"}}, [[None], None], [{"value": None}, None]),
    "maybe": ({"optional": "entity"}, [1, None], [{"value": REFERENCE}, None]),
    "variant": (
        {"variant": [["none", EMPTY], ["text", "string"]]},
        [{"none": {}}, {"text": "a"}],
        [{"_tag": "none", "text": None}, {"_tag": "text", "text": "a"}],
    ),
}
# `set_column` does not take these back.
ONE_WAY: dict[str, tuple[Any, list[Any], list[Any] | None]] = {
    "empties": ({"list": EMPTY}, [[{}, {}], []], [2, 0]),
    "flag": ({"optional": EMPTY}, [{}, None], [True, None]),
    "keyed": ("keyed", [{"a": 1}, {"a": 2}], ['{"a": 1}', '{"a": 2}']),
}
ALL = FIELDS | ONE_WAY
OTHER_POOLS: dict[str, tuple[Any, list[Any], list[dict[str, Any]]]] = {
    "tag": (EMPTY, [{}, {}], [{}, {}]),
    "bare": ("u8", [1, 2], [{"value": 1}, {"value": 2}]),
    "opaque": ("opaque", [{"$hex": "61"}, {"$hex": "ff"}], [{"value": b"a"}, {"value": b"\xff"}]),
    "keyed": (
        "keyed",
        [{"n": 1, "at": {"to": {"$entity": 1}}, "mixed": 1}, {"n": 2.5, "mixed": "a", "more": ["x"]}],
        [
            {"n": 1, "at": {"to": REFERENCE}, "mixed": "1", "more": None},
            {"n": 2.5, "at": None, "mixed": '"a"', "more": ["x"]},
        ],
    ),
    "tree": (
        {"label": "@1", "structure": [["below", {"list": "@1"}]]},
        [{"below": [{"below": []}]}, {"below": []}],
        [{"below": ['{"below": []}']}, {"below": []}],
    ),
}


def zoo(path: Path, rows: tuple[int, int] = (0, 1)) -> Path:
    document = one_pool(
        {"structure": [[name, field[0]] for name, field in ALL.items()]},
        [{name: field[1][row] for name, field in ALL.items()} for row in rows],
    )
    for key, (type_, values, _) in OTHER_POOLS.items():
        document["schemas"][key] = {"type": type_}
        for entity, value in zip(document["entities"], values, strict=True):
            entity["components"][key] = value
    return write_save(path, document | {"sharedObjects": [{"": {"a": 1}}]})


def from_duckdb(pool: ecsnap.Pool) -> list[dict[str, Any]]:
    relation = duckdb.from_arrow(pool)
    return [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]


def without_habits(cell: object) -> object:
    """DuckDB gives an array as a tuple, and pandas gives it as numpy's, and a null as NaN."""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, dict):
        return {key: without_habits(part) for key, part in cell.items()}
    if isinstance(cell, list | tuple):
        return [without_habits(item) for item in cell]
    return None if cell != cell else cell


READERS: dict[str, Callable[[ecsnap.Pool], Any]] = {
    "pyarrow": lambda pool: pyarrow.table(pool).to_pylist(),
    "polars": lambda pool: polars.DataFrame(pool).to_dicts(),
    "pandas": lambda pool: pandas.DataFrame.from_arrow(pool).to_dict("records"),
    "duckdb": from_duckdb,
}


@pytest.mark.parametrize("library", READERS)
def test_every_kind_becomes_its_column(library: str, tmp_path: Path) -> None:
    save = ecsnap.open(zoo(tmp_path / "zoo.snap"))
    assert len({node["kind"] for pool in save.pools.values() for node in pool.schema()}) == 24
    expected = {key: cells for key, (_, _, cells) in OTHER_POOLS.items()}
    expected["p"] = [{name: (cells or rows)[i] for name, (_, rows, cells) in ALL.items()} for i in (0, 1)]
    for key, rows in expected.items():
        owned = [{"_slot": slot, "_generation": 0, **row} for slot, row in enumerate(rows)]
        assert without_habits(READERS[library](save.pools[key])) == owned, key
    [shared] = READERS[library](save.shared_objects)
    assert (shared["_number"], json.loads(shared["value"])) == (1, {"": {"a": 1}})


@pytest.mark.parametrize("library", ["polars", "pandas", "duckdb"])
def test_each_library_takes_the_saved_golden_pools(library: str) -> None:
    saves = [ecsnap.open(path) for path in sorted((GOLDEN / "saved").glob("*.snap"))]
    pools = {
        (key, pool.type): pool for save in saves for world in save.worlds.values() for key, pool in world.pools.items()
    }
    assert len(pools) > 20
    for pool in pools.values():
        assert [row["_slot"] for row in READERS[library](pool.strings_as_bytes())] == [
            owner.slot for owner, _ in pool.items()
        ], pool


@pytest.mark.parametrize("table_of", [pyarrow.table, polars.DataFrame, duckdb.from_arrow, lambda pool: pool])
def test_every_column_goes_back_into_a_save(table_of: Callable[[ecsnap.Pool], object], tmp_path: Path) -> None:
    wanted = ecsnap.open(zoo(tmp_path / "wanted.snap"))
    with ecsnap.edit(zoo(tmp_path / "zoo.snap", (1, 0))) as save:
        for name in FIELDS:
            save.set_column("p", name, table_of(wanted.pools["p"]))
        for slot in (0, 1):
            for name in ONE_WAY:
                save.set(slot, "p", name, wanted.entity(slot)["p"][name])
    assert list(ecsnap.open(tmp_path / "zoo.snap").pools["p"].items()) == list(wanted.pools["p"].items())


def test_a_pool_of_several_batches_keeps_its_rows_and_names(tmp_path: Path) -> None:
    type_ = {"structure": [["mood", {"enumeration": "u8", "values": {"calm": 0}}], ["text", {"optional": "string"}]]}
    rows: list[dict[str, Any]] = [
        {"mood": str(n // 50) if n >= 50 else "calm", "text": f"{n:4000}" if n % 7 else None} for n in range(2000)
    ]
    stored = [{"mood": n // 50, "text": row["text"]} for n, row in enumerate(rows)]
    pool = ecsnap.open(write_save(tmp_path / "big.snap", one_pool(type_, stored))).pools["p"]
    assert len(pyarrow.table(pool).to_batches()) > 1
    for read in READERS.values():
        assert without_habits(read(pool)) == [{"_slot": n, "_generation": 0, **row} for n, row in enumerate(rows)]


def test_a_table_and_a_stream_outlive_their_save(game: Path) -> None:
    with ecsnap.open(game) as save:
        pool = save.pools[POSITION]
        table, stream = pyarrow.table(pool), pyarrow.RecordBatchReader.from_stream(pool)
        pool.__arrow_c_stream__()
    with pytest.raises(ecsnap.Error, match="closed"):
        pyarrow.table(pool)
    del save, pool
    game.unlink()
    gc.collect()
    assert stream.read_all() == table
    assert table["x"].to_pylist() == list(range(10))


@pytest.mark.parametrize("library", READERS)
def test_a_string_that_is_not_text_is_named_and_can_be_had_as_bytes(library: str, tmp_path: Path) -> None:
    pool = ecsnap.open(write_save(tmp_path / "s.snap", one_pool("string", ["a", {"$hex": "61ff"}]))).pools["p"]
    with pytest.raises(Exception, match=r"incompatible: pool 'p'.*row 1"):
        READERS[library](pool)
    assert [row["value"] for row in READERS[library](pool.strings_as_bytes())] == [b"a", b"a\xff"]
    assert [value for _, value in pool.items()] == ["a", b"a\xff"]
