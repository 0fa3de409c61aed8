"""Writes the forged golden files that do not exist, and lists every new file. It changes no file and no line."""

import sys

from forgery import broken_blocks, broken_frames, encodings, future, hints, past, unusual
from listing import LIST, examine, listed, names_on_disk, path_of


def main() -> None:
    folders = {"forged": unusual.cases() | hints.forged() | past.forged(), "future": future.cases()}
    folders["refused"] = broken_frames.cases() | broken_blocks.cases() | hints.refused() | past.refused()
    folders["forged"] |= encodings.forged()
    folders["refused"] |= encodings.refused()
    for folder, cases in folders.items():
        for case, (intended, data) in cases.items():
            name = f"{folder}/{case}"
            if path_of(name).exists():
                continue
            entry, snapshot = examine(name, data)
            if intended != ("loads" if snapshot else entry.outcome):
                sys.exit(f"the outcome should be '{intended}': {entry.line()}")
            path_of(name).write_bytes(data)

    known = listed()
    with LIST.open("a") as out:
        out.writelines(examine(n, path_of(n).read_bytes())[0].line() for n in names_on_disk() if n not in known)


if __name__ == "__main__":
    main()
