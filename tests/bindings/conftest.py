"""The saves that the tests share. Importing this keeps the data-frame libraries off the network."""

import functools
import os
from pathlib import Path

import duckdb
import pytest

from samples import GAME, write_save

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["MPLBACKEND"] = "agg"
duckdb.connect = functools.partial(
    duckdb.connect, config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
)
duckdb.set_default_connection(duckdb.connect())


@pytest.fixture
def game(tmp_path: Path) -> Path:
    return write_save(tmp_path / "slot1.snap", GAME)
