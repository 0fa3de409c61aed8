"""Saves for the tests, written as JSON and converted by the command."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

GOLDEN = Path(__file__).parents[1] / "golden" / "files"
POSITION = "com.game.position.v1"
HEALTH = "com.game.health.v1"

GAME = {
    "ecsnap": 11,
    "metadata": {"title": "Harbour"},
    "attachments": {"note": ["6869"]},
    "migrations": [{"id": "first", "order": 1}],
    "schemas": {
        POSITION: {"type": {"structure": [[axis, "f32"] for axis in "xyz"]}},
        HEALTH: {"type": {"structure": [["hp", "i32"], ["max", "u8"]], "readOnly": ["max"]}},
    },
    "resourceSchemas": {"weather": {"type": {"structure": [["sky", "string"]]}}},
    "resources": {"weather": {"sky": "clear"}},
    "entities": [
        {
            "id": slot,
            "name": f"e{slot}",
            **({"parentId": 0, "siblingOrder": 10 - slot} if slot in (1, 2) else {}),
            "components": {POSITION: {"x": slot, "y": -slot, "z": 0.5}, HEALTH: {"hp": 10 * slot, "max": 200}},
        }
        for slot in range(10)
    ],
}


def command(*arguments: str | Path) -> str:
    return subprocess.run(
        [os.environ["ECSNAP_COMMAND"], *arguments], check=True, stdout=subprocess.PIPE
    ).stdout.decode()


def write_save(path: Path, document: dict[str, Any]) -> Path:
    text = path.with_suffix(".json")
    text.write_text(json.dumps(document))
    command("convert", text, path)
    text.unlink()
    return path


def one_pool(type_: object, rows: list[Any]) -> dict[str, Any]:
    """A save whose pool "p" has these rows."""
    entities = [{"id": slot, "components": {"p": row}} for slot, row in enumerate(rows)]
    return {"ecsnap": 11, "schemas": {"p": {"type": type_}}, "entities": entities}
