"""Runs the examples of docs/python.md."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import pytest

import ecsnap
from samples import HEALTH, one_pool, write_save

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_examples_run(game: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]) -> None:
    monkeypatch.chdir(game.parent)
    Path("saves").mkdir()
    shutil.copy(game, "saves/ada.snap")
    write_save(Path("saves/menu.snap"), one_pool("u8", [1]))
    with ecsnap.edit(game, to="saves/rex.snap") as save:
        save.set(9, HEALTH, "hp", 1)
    parts = [{"Transform": {"pos": {"x": n + 0.5, "y": n % 3}}, "AtmosPipeColor": {"color": "red"}} for n in range(9)]
    entities = [{"id": n + 1, "components": components} for n, components in enumerate([*parts, {"Transform": {}}])]
    Path("station.json").write_text(json.dumps({"entities": entities}))

    left: dict[str, Any] = {}
    for example in re.findall(r"^```python\n(.*?)^```", PAGE.read_text(), re.DOTALL | re.MULTILINE):
        names: dict[str, Any] = {}
        exec(example, names)
        left |= names

    assert left["table"].column_names == ["_slot", "_generation", "x", "y", "z"]
    assert left["worst"] == [("rex", 3), ("ada", 2)]
    assert len(left["pipes"]) == 9 and Path("station.png").read_bytes().startswith(b"\x89PNG")
    assert ecsnap.open("mended.snap").entity(7)[HEALTH]["hp"] == 110
    assert capsys.readouterr().out.splitlines()[-1].startswith("limit ")
