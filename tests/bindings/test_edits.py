"""Edits: what they change, what they keep, and what they refuse."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas
import pyarrow
import pytest

import ecsnap
from samples import GAME, GOLDEN, HEALTH, POSITION, command, one_pool, write_save


def test_an_edit_changes_only_what_it_names_as_the_command_does(game: Path) -> None:
    before, twin = ecsnap.open(game), write_save(game.with_name("twin.snap"), GAME)
    with ecsnap.edit(game) as save:
        save.set(7, HEALTH, "hp", 100)
        assert save.get(7, HEALTH, "hp") == save.entity(7)[HEALTH]["hp"] == save.pools[HEALTH].value(7, "hp") == 100
    assert before.diff(ecsnap.open(game)) == [
        ecsnap.Difference("component", "changed", None, 7, HEALTH, None, "hp", 70, 100)
    ]
    command("set", twin, "7", HEALTH, "hp", "100")
    assert game.read_bytes() == twin.read_bytes()


def test_components_entities_and_resources_come_and_go(game: Path) -> None:
    with ecsnap.edit(game) as editor:
        pet = editor.create()
        editor.add(pet, POSITION, {"x": 1, "y": 2, "z": 3})
        editor.add(pet, "ecsnap.tags", {"names": ["pet"]})
        editor.add(pet, "ecsnap.parent", {"entity": 7, "order": 0})
        editor.remove(3, HEALTH)
        editor.destroy(4)
        editor.set(None, "weather", "sky", "stormy")
        made = editor.entity(pet)
    command("verify", game)
    save = ecsnap.open(game)
    assert save.entity(pet) == made and made[POSITION] == {"x": 1, "y": 2, "z": 3}
    assert (save.outline()[7].children, save.outline()[pet.slot].tags) == ([pet], ["pet"])
    assert [owner.slot for owner, _ in save.pools[HEALTH].items()] == [0, 1, 2, 5, 6, 7, 8, 9]
    assert save.resources["weather"] == {"sky": "stormy"}
    with pytest.raises(ecsnap.Error, match="ended"):
        editor.create()


@pytest.mark.parametrize("name", ["village-zstd", "travellers-none", "bookkeeping", "attachments", "several-worlds"])
def test_setting_every_row_to_its_plain_value_changes_nothing(name: str, tmp_path: Path) -> None:
    path, copy = GOLDEN / f"saved/{name}.snap", tmp_path / "copy.snap"
    before = ecsnap.open(path)
    for world in before.worlds.values():
        with ecsnap.edit(path, to=copy, world=world.name) as save:
            for key, pool in world.pools.items():
                for owner, value in pool.items():
                    save.set(owner, key, "", value)
        assert before.diff(ecsnap.open(copy)) == []


LOOP: list[Any] = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("entity", "field", "value", "failure"),
    [
        (7, "hp", 2**31, ecsnap.Error),
        (7, "hp", 2**64, ecsnap.Error),
        (7, "hp", "many", ecsnap.Error),
        (7, "max", 1, ecsnap.Error),
        (7, "mana", 1, ecsnap.Error),
        (70, "hp", 1, ecsnap.NotFoundError),
        (7, "hp", object(), TypeError),
        (7, "hp", {1: 2}, TypeError),
        (7, "hp", ecsnap.Entity(-1, 0), ValueError),
        (7, "hp", LOOP, RecursionError),
    ],
)
def test_a_failed_edit_leaves_the_file(game: Path, entity: int, field: str, value: object, failure: type) -> None:
    before = game.read_bytes()
    with pytest.raises(failure), ecsnap.edit(game) as save:
        save.set(1, HEALTH, "hp", 1)
        save.set(entity, HEALTH, field, value)
    assert (game.read_bytes(), list(game.parent.iterdir())) == (before, [game])


def test_an_abandoned_or_empty_edit_leaves_the_file(game: Path) -> None:
    before = game.stat()
    ecsnap.edit(game).destroy(1)
    with ecsnap.edit(game):
        pass
    assert (game.stat().st_ino, game.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_an_edit_does_not_replace_what_the_game_saved_meanwhile(game: Path) -> None:
    with pytest.raises(ecsnap.Error, match=r"^io: "), ecsnap.edit(game) as save:
        save.destroy(1)
        write_save(game, one_pool("u8", [5]))
    assert ecsnap.open(game).entity(0) == {"p": 5}


def test_a_column_comes_from_pandas_or_lists(game: Path) -> None:
    with ecsnap.edit(game) as save:
        frame = pandas.DataFrame.from_arrow(save.pools[HEALTH])
        save.set_column(HEALTH, "hp", frame[frame.hp < 30].assign(healed=frame.hp + 1), column="healed")
        save.set_column(HEALTH, "hp", {"_slot": [9], "hp": [frame.hp.to_numpy()[3]]})
    assert pyarrow.table(ecsnap.open(game).pools[HEALTH])["hp"].to_pylist() == [1, 11, 21, 30, 40, 50, 60, 70, 80, 30]


def test_a_keyed_column_skips_the_rows_that_lack_it(tmp_path: Path) -> None:
    path = write_save(tmp_path / "keyed.snap", one_pool("keyed", [{"a": 1}, {"b": 2}]))
    with ecsnap.edit(path) as save:
        save.set_column("p", "a", {"_slot": [0, 1], "a": [5, None]})
    assert [value for _, value in ecsnap.open(path).pools["p"].items()] == [{"a": 5}, {"b": 2}]


def test_half_a_column_is_never_written(game: Path) -> None:
    before = game.read_bytes()
    with pytest.raises(ecsnap.Error, match="dropped"), ecsnap.edit(game) as save:  # noqa: SIM117
        with pytest.raises(ecsnap.Error, match="row 1 of the table"):
            save.set_column(HEALTH, "hp", {"_slot": [1, 2], "hp": [5, "many"]})
    assert game.read_bytes() == before


def test_threads_take_turns_at_an_editor(game: Path) -> None:
    with ecsnap.edit(game) as save, ThreadPoolExecutor(4) as threads:
        made = set(threads.map(lambda _: save.create(), range(200)))
    assert len(made) == len(ecsnap.open(game).entities) - 10 == 200
