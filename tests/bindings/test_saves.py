"""Opening saves, and reading plain values."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow
import pytest

import ecsnap
from samples import GOLDEN, HEALTH, POSITION, command


def test_a_save_gives_plain_values(game: Path) -> None:
    save = ecsnap.open(game)
    assert save.entity(7) == {
        POSITION: {"x": 7, "y": -7, "z": 0.5},
        HEALTH: {"hp": 70, "max": 200},
        "ecsnap.name": {"text": "e7"},
    }
    assert save.pools[HEALTH].value(ecsnap.Entity(7, 0), "hp") == 70
    assert (dict(save.resources), dict(save.attachments)) == ({"weather": {"sky": "clear"}}, {"note": b"hi"})
    root = save.outline()[0]
    assert (root.name, root.parent, root.children) == ("e0", None, [(2, 0), (1, 0)])
    assert f"{save.hash():016x}" in command("hash", game)
    assert ecsnap.open(game.read_bytes()).diff(save) == []
    assert repr(save) == f"<ecsnap.Save '{game}': 10 entities, 4 pools, 1 resources>"
    assert repr(save.pools[HEALTH]).startswith(f"<ecsnap.Pool '{HEALTH}': 10 rows of ")


def test_what_is_missing_is_named(game: Path) -> None:
    save = ecsnap.open(game)
    with pytest.raises(KeyError, match=f"did you mean '{HEALTH}'"):
        save.pools["com.game.helth.v1"]
    absent: list[int | ecsnap.Entity] = [10, -1, 2**32, ecsnap.Entity(7, 1)]
    for entity in absent:
        with pytest.raises(ecsnap.NotFoundError, match="no entity"):
            save.entity(entity)
    with pytest.raises(ecsnap.Error, match=r"absent\.snap") as raised:
        ecsnap.open(game.with_name("absent.snap"))
    assert pickle.loads(pickle.dumps(raised.value)).code == "not_found"
    with pytest.raises(ecsnap.Error, match=r"save\.worlds"):
        ecsnap.open(GOLDEN / "saved/several-worlds.snap").entity(0)


def test_a_journal_opens_at_any_tick() -> None:
    journal = GOLDEN / "deltas/town.journal"
    assert ecsnap.ticks(journal) == list(range(-2, 7))
    assert ecsnap.open(journal).hash() == ecsnap.open(journal, tick=6).hash() != ecsnap.open(journal, tick=-2).hash()
    with pytest.raises(ecsnap.NotFoundError):
        ecsnap.open(journal, tick=7)


def test_limits_bound_a_file(game: Path) -> None:
    with pytest.raises(ecsnap.Error, match=r"^limit: .*entities"):
        ecsnap.open(game, limits=ecsnap.Limits(entities=9))
    with pytest.raises(ValueError, match="depth"):
        ecsnap.Limits(depth=-1)
    assert ecsnap.Limits.tight().memory_bytes < ecsnap.Limits().memory_bytes


def test_a_damaged_file_raises_or_gives_the_right_rows(game: Path) -> None:
    def tables() -> dict[str, object]:
        with ecsnap.open(game) as save:
            return {key: pyarrow.table(pool) for key, pool in save.pools.items()}

    whole, right, late = game.read_bytes(), tables(), 0
    for place in range(0, len(whole), 5):
        game.write_bytes(whole[:place])
        with pytest.raises(ecsnap.Error):
            tables()
        game.write_bytes(whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1 :])
        try:
            assert tables() == right
        except ecsnap.Error:
            pass
        except OSError as error:
            assert str(error).startswith("corrupt: ")
            late += 1
    assert late > 0


def test_threads_may_read_a_save_while_it_is_closed(game: Path) -> None:
    save, started = ecsnap.open(game), threading.Barrier(4)

    def read() -> str:
        hashed = save.hash()
        started.wait(60)
        try:
            while True:
                assert (save.hash(), pyarrow.table(save.pools[HEALTH]).num_rows) == (hashed, 10)
        except ecsnap.Error as error:
            return error.message

    with ThreadPoolExecutor(3) as threads:
        readers = [threads.submit(read) for _ in range(3)]
        started.wait(60)
        save.close()
        assert [reader.result() for reader in readers] == ["the save is closed"] * 3
