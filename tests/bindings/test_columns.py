"""A column that has been through a data frame changes only what was changed there."""

from pathlib import Path
from typing import Any

import duckdb
import pandas
import polars
import pyarrow
import pytest

import ecsnap
from samples import one_pool, write_save

FRAMES = {
    "pyarrow": pyarrow.table,
    "polars": polars.DataFrame,
    "pandas": pandas.DataFrame.from_arrow,
    "duckdb": duckdb.from_arrow,
}
LARGE = 2**53 + 1
NANOSECONDS = {"duration": [["ns", "i64"]]}
DESCRIBED: dict[str, tuple[Any, list[Any]]] = {
    "time": (NANOSECONDS, [{"ns": 1501}, {"ns": -1}]),
    "times": ({"list": NANOSECONDS}, [[{"ns": 1501}], []]),
    "variant": ({"variant": [["i", "i64"], ["s", "string"]]}, [{"i": LARGE}, {"s": "x"}]),
    "number": ({"optional": "i64"}, [LARGE, None]),
    "text": ({"optional": "string"}, ["a", None]),
    "dead": ("entity", ["9v1", None]),
    "unnamed": ({"enumeration": "u8", "values": {"calm": 0}}, ["calm", 7]),
    "reference": ({"optional": "entity"}, [[None], None]),
    "nested": ({"optional": {"optional": "i32"}}, [[None], [3]]),
}
KEYED: list[dict[str, Any]] = [
    {"mixed": "a", "text": "a", "sparse": {"a": LARGE}, "some": 1.5},
    {"mixed": 1, "text": None, "sparse": {"b": 2}},
]


@pytest.fixture
def described(tmp_path: Path) -> Path:
    type_ = {"structure": [[name, kind] for name, (kind, _) in DESCRIBED.items()]}
    rows = [{name: values[i] for name, (_, values) in DESCRIBED.items()} for i in (0, 1)]
    return write_save(tmp_path / "described.snap", one_pool(type_, rows))


@pytest.fixture
def keyed(tmp_path: Path) -> Path:
    return write_save(tmp_path / "keyed.snap", one_pool("keyed", KEYED))


@pytest.mark.parametrize("library", FRAMES)
def test_a_round_trip_changes_nothing(library: str, described: Path, keyed: Path) -> None:
    for path, fields in ((described, DESCRIBED), (keyed, KEYED[0])):
        with ecsnap.edit(path) as save:
            for field in fields:
                save.set_column("p", field, FRAMES[library](save.original.pools["p"]))
        assert ecsnap.open(path).diff(save.original) == []
        assert ecsnap.open(path).hash() == save.original.hash()


def test_a_change_keeps_what_is_beside_it(described: Path, keyed: Path) -> None:
    with ecsnap.edit(described) as save:
        frame = polars.DataFrame(save.pools["p"])
        save.set_column("p", "time", frame.with_columns(polars.col("time") + polars.duration(nanoseconds=1000)))
        assert [save.get(slot, "p", "time") for slot in (0, 1)] == [{"ns": 2501}, {"ns": 999}]
    with ecsnap.edit(keyed) as save:
        frame = pandas.DataFrame.from_arrow(save.pools["p"])
        frame["sparse"][0]["b"] = 5
        frame["sparse"][1]["b"] = 6
        frame["text"] = [None, "b"]
        for field in ("sparse", "text"):
            save.set_column("p", field, frame)
        assert [save.get(slot, "p", "sparse") for slot in (0, 1)] == [{"a": LARGE, "b": 5}, {"b": 6}]
        assert [save.get(slot, "p", "text") for slot in (0, 1)] == [None, "b"]


def test_a_change_that_the_table_cannot_hold_is_refused(described: Path, keyed: Path) -> None:
    with ecsnap.edit(described) as save:
        frame = pandas.DataFrame.from_arrow(save.pools["p"])
        with pytest.raises(ecsnap.Error, match="rounded integer"):
            save.set_column("p", "number", frame.assign(number=frame["number"] + 10))
        later = duckdb.from_arrow(save.pools["p"]).select("_slot, time + interval 1 second as time")
        with pytest.raises(ecsnap.Error, match="nanoseconds"):
            save.set_column("p", "time", later)
        with pytest.raises(ValueError, match="more than one row"):
            save.set_column("p", "text", {"_slot": [0, 0], "text": ["a", "b"]})
        with pytest.raises(TypeError, match="LazyFrame"):
            save.set_column("p", "text", polars.DataFrame(save.pools["p"]).lazy())
    with ecsnap.edit(keyed) as save:
        with pytest.raises(ecsnap.Error, match="JSON text"):
            save.set_column("p", "mixed", pyarrow.table({"_slot": [0], "mixed": ['"b"']}))
        save.set_column("p", "mixed", {"_slot": [0], "mixed": ["b"]})
        assert save.get(0, "p", "mixed") == "b"
