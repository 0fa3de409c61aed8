"""Turns the C++ blocks of Markdown pages into one source file, whose errors point at the pages.

A block is a fragment. Its declarations go into a namespace of its own, its statements into a function, and the
members of a formatter into a class. What it takes for granted is in a header beside this file.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DECLARATION = re.compile(r"(struct|class|enum|template|namespace|ECSNAP_\w+)\b|(void|int|bool) [\w:]+\(")
NEEDS_GLOBAL_SCOPE = re.compile(r"^(template <>|namespace ecsnap|ECSNAP_(IMPORT_)?PLUGIN|void \w+::)", re.MULTILINE)


@dataclass
class Piece:
    code: str  # Without comments and the text of strings.
    source: str


def pieces_of(page: Path, first_line: int, block: str) -> Iterator[Piece]:
    code = source = ""
    for number, line in enumerate(block.splitlines(), first_line):
        bare = re.sub(r"//.*", "", re.sub(r'"[^"]*"', '""', line)).rstrip()
        if not code and not bare:
            continue
        source += (f'#line {number} "{page.as_posix()}"\n' if not code else "") + line + "\n"
        code += bare + "\n"
        closed = sum(map(code.count, "({[")) == sum(map(code.count, ")}]"))
        if closed and (bare.endswith((";", "}")) or bare.startswith("#")):
            yield Piece(code, source)
            code = source = ""
    if code:
        raise SystemExit(f"{page}:{first_line}: the block ends inside a statement")


def wrapped(name: str, pieces: list[Piece]) -> str:
    code = "".join(piece.code for piece in pieces)
    if formatted := re.search(r"^(\w+) read\(.*override", code, re.MULTILINE):
        members = "".join(piece.source for piece in pieces)
        return f"struct {name} : ecsnap::BinaryComponentFormatter<{formatted[1]}> {{\n{members}}};\n"
    declarations = "".join(piece.source for piece in pieces if DECLARATION.match(piece.code))
    statements = "".join(piece.source for piece in pieces if not DECLARATION.match(piece.code))
    body = f"{declarations}void run_{name}() {{\n{statements}}}\n"
    return body if NEEDS_GLOBAL_SCOPE.search(code) else f"namespace {name} {{\n{body}}}\n"


def main(out: Path, granted: str, pages: list[Path]) -> None:
    includes = [f'#include "manual/{granted}"\n']
    blocks: list[str] = []
    for page in pages:
        text = page.read_text(encoding="utf-8")
        for found in re.finditer(r"^```cpp\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            pieces = list(pieces_of(page, text.count("\n", 0, found.start(1)) + 1, found[1]))
            includes += [piece.source for piece in pieces if piece.code.startswith("#")]
            blocks.append(wrapped(f"block_{len(blocks)}", [piece for piece in pieces if piece.code[0] != "#"]))
    if not blocks:
        raise SystemExit("the pages hold no C++")
    out.write_text("".join([*includes, "using namespace game;\n", *blocks]), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], [Path(page) for page in sys.argv[3:]])
