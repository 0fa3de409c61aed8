"""Follows the tutorial as a reader does, and fails where the page and the programs differ.

The C++ blocks before the first diff make first.cpp, the diffs turn that into second.cpp, and the C++ after them is
pets.cpp. Each command of a console block must print the lines below it.
"""

import difflib
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def compare(what: str, on_page: str, actual: str) -> None:
    if on_page != actual:
        lines = difflib.unified_diff(on_page.splitlines(True), actual.splitlines(True), "the page", what)
        raise SystemExit("".join(lines))


def patched(source: str, diff: str) -> str:
    for hunk in re.split(r"^@@.*\n", diff, flags=re.MULTILINE)[1:]:
        old = "".join(line[1:] + "\n" for line in hunk.splitlines() if not line.startswith("+"))
        new = "".join(line[1:] + "\n" for line in hunk.splitlines() if not line.startswith("-"))
        if source.count(old) != 1:
            raise SystemExit(f"this change fits {source.count(old)} places:\n{hunk}")
        source = source.replace(old, new)
    return source


def run_console(block: str, programs: dict[str, str], folder: str) -> int:
    count = 0
    for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
        words = shlex.split(command)
        if words[0] == "ecsnap" and "ecsnap" not in programs:
            print(f"not run, since the command is not built: {command}")
            continue
        words = [programs.get(word, word) for word in words]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
        compare(command, expected, done.stdout + done.stderr)
        if (done.returncode != 0) != bool(done.stderr):
            raise SystemExit(f"{command}: exit {done.returncode}")
        count += 1
    return count


def main(page: str, first: str, second: str, mod: str, command: str = "") -> None:
    programs = {"build/game": first, "build/libpets.so": mod} | ({"ecsnap": command} if command else {})
    text = Path(page).read_text(encoding="utf-8")
    pieces: dict[str, list[str]] = {"first.cpp": [], "pets.cpp": []}
    diffs: list[str] = []
    commands = 0
    with tempfile.TemporaryDirectory() as folder:
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            if language == "cpp":
                pieces["pets.cpp" if diffs else "first.cpp"].append(block)
            elif language == "diff":
                diffs.append(block)
                programs["build/game"] = second
            elif language == "console":
                commands += run_console(block, programs, folder)
    if commands == 0:
        raise SystemExit("the page holds no commands")

    sources = {name: "\n".join(blocks) for name, blocks in pieces.items()}
    sources["second.cpp"] = patched(sources["first.cpp"], "".join(diffs))
    for name, source in sources.items():
        compare(name, source, Path(__file__).with_name(name).read_text(encoding="utf-8"))


if __name__ == "__main__":
    main(*sys.argv[1:])
