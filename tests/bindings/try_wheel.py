"""Uses an installed wheel with nothing else: try_wheel.py SAVE PATH_OF_THE_ECSNAP_COMMAND, in a scratch folder."""

import importlib.metadata
import subprocess
import sys
from pathlib import Path

import ecsnap


def main(path: str, command: str) -> None:
    def run(*arguments: str) -> str:
        return subprocess.run([command, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout

    package = Path(ecsnap.__file__).parent
    assert package.is_relative_to(sys.prefix) and (package / "py.typed").exists()
    assert [(one.name, one.version) for one in importlib.metadata.distributions()] == [("ecsnap", ecsnap.__version__)]

    save = ecsnap.open(path)
    largest = max(save.pools.values(), key=len)
    rows = dict(largest.items())
    first, *_, last = rows
    assert len(rows) == len(largest) and save.entity(first)[largest.key] == rows[first]
    assert f"{save.hash():016x}" in run("hash", path)

    with ecsnap.edit(path, to="edited.snap") as editor:
        editor.set(first, largest.key, "", rows[last])
        made = editor.create()
        editor.add(made, "ecsnap.name", {"text": "Stowaway"})
    edited = ecsnap.open("edited.snap")
    assert edited.entity(first)[largest.key] == rows[last]
    assert {difference.entity for difference in save.diff(edited)} - {None, first.slot} == {made.slot}
    run("verify", "edited.snap")
    assert "Stowaway" in run("dump", "edited.snap")
    assert f"{edited.hash():016x}" in run("hash", "edited.snap")
    print(f"the wheel opened, queried and edited {save}, and the command read the result")


if __name__ == "__main__":
    main(*sys.argv[1:])
