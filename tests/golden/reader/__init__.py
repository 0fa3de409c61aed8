"""A second reader of the file format, written from docs/format.md and sharing no code with the library.

It is for tests, and has no limits, so it must not be given untrusted files.
"""

from .deltas import patch
from .errors import RefusedError
from .hashing import file_hash
from .journal import read_journal
from .packets import Client
from .snapshot import Snapshot, read
from .state import state_of

__all__ = ["Client", "RefusedError", "Snapshot", "file_hash", "patch", "read", "read_journal", "state_of"]
