"""Opens, queries and edits ecsnap saves, with none of the game's code.

save = ecsnap.open("slot1.snap")
table = pyarrow.table(save.pools["com.game.position.v1"])
hp = save.entity(7)["com.game.health.v1"]["hp"]
with ecsnap.edit("slot1.snap") as save:
    save.set(7, "com.game.health.v1", "hp", 100)
"""

from . import _native
from ._editor import Editor, edit
from ._errors import Error, NotFoundError
from ._limits import Limits
from ._pool import Pool
from ._save import Difference, Save, open, ticks  # noqa: A004
from ._values import Entity, Shared
from ._world import Node, World

__version__ = _native.version()
__all__ = [
    "Difference",
    "Editor",
    "Entity",
    "Error",
    "Limits",
    "Node",
    "NotFoundError",
    "Pool",
    "Save",
    "Shared",
    "World",
    "edit",
    "open",
    "ticks",
]
