"""python -m ecsnap export SAVE FOLDER"""

import argparse
import sys
from pathlib import Path

import ecsnap


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m ecsnap", description="Opens ecsnap saves without the game.")
    parser.add_argument("--version", action="version", version=ecsnap.__version__)
    about = "write each pool of a save as a Parquet or CSV file"
    export = parser.add_subparsers(dest="command", required=True).add_parser("export", help=about, description=about)
    export.add_argument("save", metavar="SAVE", help="a save of any format, or a journal")
    export.add_argument("folder", metavar="FOLDER", type=Path, help="it is made if need be")
    export.add_argument("--csv", action="store_true", help="write CSV in place of Parquet")
    export.add_argument("--tick", type=int, help="of a journal; the default is its newest")
    export.add_argument("--strings-as-bytes", action="store_true", help="for strings that are not UTF-8")
    export.add_argument("--tight", action="store_true", help="use the limits for files from strangers")
    return parser


def main(arguments: list[str] | None = None) -> int:
    """Gives 0, or 1 if the save cannot be read or written, or 2 if pyarrow is missing."""
    options = _parser().parse_args(arguments)
    try:
        from ._export import export
    except ImportError as missing:
        print(f"ecsnap: export needs pyarrow, with Parquet: {missing}", file=sys.stderr)
        return 2
    try:
        save = ecsnap.open(options.save, tick=options.tick, limits=ecsnap.Limits.tight() if options.tight else None)
        file_format = "csv" if options.csv else "parquet"
        written = export(save, options.folder, file_format, strings_as_bytes=options.strings_as_bytes)
    except (ecsnap.Error, OSError) as failure:
        print(f"ecsnap: {failure}", file=sys.stderr)
        return 1
    print(f"wrote {len(written)} file{'s' * (len(written) != 1)} in {options.folder}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
