"""Files of format 1.1 with pools about migrations."""

from reader.past import OF_PAST
from reader.schema import Kind

from .container import Chunk, file_header, seal
from .parts import MANIFEST, ROW, Cases, all_are, catalog, entities, node, pool, row

_EMPTY = [node(Kind.STRUCTURE)]


def _file(entry: bytes, rows: Chunk) -> bytes:
    return seal([MANIFEST, catalog(entry), *entities(), rows], header=file_header(minor=1))


def forged() -> Cases:
    aside = [b"ecsnap.aside", b"1:p,0:,1:0,3:due,3:mod,3:tax,2:-1,"]
    return all_are(
        "loads",
        {
            "past-marks": _file(pool(_EMPTY, [b"ecsnap.done", b"3:mod,3:tax,1:1,"], OF_PAST), row()),
            "past-aside": _file(pool(key=aside, flags=OF_PAST), ROW),
            "past-id-alone": _file(pool(key=[b"ecsnap.done"]), ROW),
        },
    )


def refused() -> Cases:
    return {"past-unknown-kind": ("newer", _file(pool(key=[b"ecsnap.done", b"3:mod,"], flags=OF_PAST), ROW))}
