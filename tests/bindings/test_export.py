"""python -m ecsnap export"""

import csv
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

import ecsnap
from ecsnap.__main__ import main
from samples import GOLDEN, one_pool, write_save


def test_parquet_holds_each_pool(tmp_path: Path) -> None:
    path = GOLDEN / "saved/village-zstd.snap"
    subprocess.run([sys.executable, "-B", "-m", "ecsnap", "export", path, tmp_path], check=True)
    for key, pool in ecsnap.open(path).pools.items():
        assert (
            pyarrow.parquet.ParquetFile(tmp_path / f"{key}.parquet").read().to_pylist()
            == pyarrow.table(pool).to_pylist()
        )
    assert (tmp_path / "_resources/golden.place.parquet").exists()


@pytest.mark.parametrize("file_format", ["parquet", "csv"])
def test_every_saved_golden_file_is_exported(file_format: str, tmp_path: Path) -> None:
    for path in (GOLDEN / "saved").glob("*.snap"):
        assert (
            main(
                [
                    "export",
                    str(path),
                    str(tmp_path / path.stem),
                    *["--csv"] * (file_format == "csv"),
                    "--strings-as-bytes",
                ]
            )
            == 0
        ), path


def test_text_in_a_csv_stays_text(tmp_path: Path) -> None:
    risky = ["=1+1", "+1", "-1", "@A1", " =1", "\tx", "007", "1e5", "TRUE", "'a"]
    type_ = {"structure": [["=text", "string"], ["at", {"structure": [["x", "i8"]]}], ["list", {"list": "u8"}]]}
    rows = [{"=text": text, "at": {"x": -1}, "list": [1]} for text in [*risky, 'a,"b"\n']]
    assert main(["export", str(write_save(tmp_path / "a.snap", one_pool(type_, rows))), str(tmp_path), "--csv"]) == 0
    with (tmp_path / "p.csv").open(newline="") as file:
        names, *lines = csv.reader(file)
    assert names == ["_slot", "_generation", "'=text", "at.x", "list"]
    assert [line[2:] for line in lines] == [
        [text, "-1", "[1]"] for text in [*("'" + text for text in risky), 'a,"b"\n']
    ]


def test_a_pools_name_cannot_leave_the_folder_or_replace_another(tmp_path: Path) -> None:
    path = write_save(tmp_path / "a.snap", {"entities": [{"id": 0, "components": {"../up": 1, "A": 2, "a": 3}}]})
    assert main(["export", str(path), str(tmp_path / "out")]) == 0
    names = {file.stem for file in (tmp_path / "out").iterdir()}
    assert names == {"%2E.%2Fup", "A", "a~4", "_entities"}


def test_a_failed_export_replaces_nothing(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    path = write_save(tmp_path / "a.snap", one_pool("string", [{"$hex": "ff"}]))
    old = tmp_path / "_entities.parquet"
    old.write_text("old")
    assert main(["export", str(path), str(tmp_path)]) == 1
    assert "row 0" in capsys.readouterr().err
    assert (old.read_text(), set(tmp_path.iterdir())) == ("old", {path, old})
    assert main(["export", str(path), str(tmp_path), "--strings-as-bytes"]) == 0
