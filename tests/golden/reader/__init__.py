"""A second reader of the file format, written from docs/format.md and sharing no code with the library.

It is for tests, and has no limits, so it must not be given untrusted files.
"""

from .errors import RefusedError
from .hashing import file_hash
from .snapshot import Snapshot, read

__all__ = ["RefusedError", "Snapshot", "file_hash", "read"]
