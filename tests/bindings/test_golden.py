"""The golden files, through Python and through the second reader."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow
import pytest

import ecsnap
from forms import comparable, row_shows
from samples import GOLDEN

LISTED = [line.split()[:2] for line in (GOLDEN.parent / "expected.txt").read_text().splitlines() if line[0] != "#"]
VALID = [name for name, outcome in LISTED if outcome not in ("empty", "foreign", "truncated", "corrupt", "newer")]
REFUSED = [name for name, _ in LISTED if name not in VALID]


@pytest.fixture(scope="module")
def opinions() -> dict[str, Any]:
    script = Path(__file__).with_name("second_opinion.py")
    program = [os.environ.get("ECSNAP_READER_PYTHON", sys.executable), "-B", str(script)]
    done = subprocess.run(
        program, env=os.environ | {"PYTHONPATH": str(GOLDEN.parent)}, check=True, stdout=subprocess.PIPE
    )
    return dict(pickle.loads(done.stdout))


def all_of(save: ecsnap.Save) -> dict[str, Any]:
    worlds = {
        name: {
            "entities": [entity for entity, _ in world.entities.items()],
            "pools": {key: list(pool.items()) for key, pool in world.pools.items()},
            "resources": dict(world.resources),
            "shared": [value for _, value in world.shared_objects.items()],
        }
        for name, world in save.worlds.items()
    }
    facts = {"metadata": save.metadata, "plugins": save.plugins, "attachments": dict(save.attachments)}
    return {"hash": save.hash(), **facts, "worlds": worlds}


def pools_of(save: ecsnap.Save) -> Iterator[ecsnap.Pool]:
    for world in save.worlds.values():
        yield from [world.entities, world.shared_objects, *world.pools.values(), *world.resource_pools.values()]


@pytest.mark.parametrize("name", VALID)
def test_a_valid_file_has_the_second_readers_values(name: str, opinions: dict[str, Any]) -> None:
    save = ecsnap.open(GOLDEN / f"{name}.snap")
    save.verify()
    assert comparable(all_of(save)) == comparable(opinions[name])

    for pool in pools_of(save):
        table = pyarrow.table(pool.strings_as_bytes())
        table.validate(full=True)
        assert table.num_rows == len(pool)
    for pool in (pool for world in save.worlds.values() for pool in world.pools.values()):
        try:
            table = pyarrow.table(pool)
        except OSError as error:
            assert "is not valid text" in str(error) and ("travellers" in name or "text-not" in name)
            table = pyarrow.table(pool.strings_as_bytes())
        for row, (owner, value) in zip(table.to_pylist(), pool.items(), strict=True):
            assert row_shows(row, owner, value), (pool, row, value)


def test_a_refused_file_gives_the_second_readers_code(opinions: dict[str, Any]) -> None:
    codes = {}
    for name in REFUSED:
        try:
            ecsnap.open(GOLDEN / f"{name}.snap").verify()
        except ecsnap.Error as error:
            codes[name] = error.code
    assert len(REFUSED) > 100
    assert codes == {name: opinions[name] for name in REFUSED}


def test_reading_a_refused_file_unverified_raises_or_gives_whole_tables() -> None:
    failures = 0
    for name in REFUSED:
        try:
            save = ecsnap.open(GOLDEN / f"{name}.snap")
        except ecsnap.Error:
            continue
        for pool in pools_of(save):
            try:
                table = pyarrow.table(pool.strings_as_bytes())
                list(pool.items())
            except (OSError, ecsnap.Error):
                failures += 1
            else:
                table.validate(full=True)
    assert failures > 10
