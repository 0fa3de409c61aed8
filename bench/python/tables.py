"""Times a pool's way into a pyarrow table, against two other ways: tables.py PATH_OF_THE_ECSNAP_COMMAND [ROWS]."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyarrow
import pyarrow.parquet

import ecsnap

POOL = "com.game.position.v1"
ROUNDS = 21
JSON_ROUNDS = 3


def write_json(path: Path, rows: int) -> None:
    numbers = random.Random(1)
    schemas = {POOL: {"type": {"structure": [[axis, "f32"] for axis in "xyz"]}}}
    entities = [
        {"id": slot, "components": {POOL: {axis: numbers.uniform(-1000, 1000) for axis in "xyz"}}}
        for slot in range(rows)
    ]
    path.write_text(json.dumps({"ecsnap": 11, "schemas": schemas, "entities": entities}))


def median_times(rounds: int, *ways: Callable[[], object]) -> list[float]:
    """The ways take turns, so that a busy moment slows them alike. Freeing a result is not timed."""
    times: list[list[float]] = [[] for _ in ways]
    for _ in range(rounds):
        for way, own in zip(ways, times, strict=True):
            start = time.perf_counter()
            result = way()
            own.append(1000 * (time.perf_counter() - start))
            del result
    return [statistics.median(own) for own in times]


def show(name: str, ours: float, theirs: float, target: float) -> None:
    missed = "" if ours / theirs <= target else ", missed"
    print(f"{name:<16} {ours:.1f} / {theirs:.1f} ms = {ours / theirs:.3f} ({target}{missed})")


def main(command: str, rows: int, folder: Path) -> None:
    save, text, parquet = folder / "rows.snap", folder / "rows.json", folder / "rows.parquet"
    write_json(text, rows)
    subprocess.run([command, "convert", "--codec", "zstd", text, save], check=True, stdout=subprocess.DEVNULL)

    def from_save() -> object:
        return pyarrow.table(ecsnap.open(save).pools[POOL])

    def from_parquet() -> object:
        return pyarrow.parquet.ParquetFile(parquet).read()

    def from_json() -> object:
        subprocess.run([command, "convert", save, text], check=True, stdout=subprocess.DEVNULL)
        return json.loads(text.read_bytes())

    pyarrow.parquet.write_table(from_save(), parquet, compression="zstd")
    if from_save() != from_parquet() or pyarrow.table(from_save()).num_rows != rows:
        raise SystemExit("the tables differ")
    print(f"{rows} rows of three floats to a table; pyarrow {pyarrow.__version__} has {pyarrow.cpu_count()} threads")
    ours, theirs = median_times(ROUNDS, from_save, from_parquet)
    show("against Parquet", ours, theirs, 2.5)
    ours, theirs = median_times(JSON_ROUNDS, from_save, from_json)
    show("against JSON", ours, theirs, 0.03)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000, Path(scratch))
