"""What a file may cost."""

import dataclasses
import operator

from . import _native

_DEFAULTS = _native.limits(False)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on a file and on each call that reads it. What passes one fails with the code "limit".

    Raises ValueError for a bound that is negative or has more than 64 bits.
    """

    decoded_bytes: int = _DEFAULTS[0]
    memory_bytes: int = _DEFAULTS[1]
    entities: int = _DEFAULTS[2]
    pools: int = _DEFAULTS[3]
    elements: int = _DEFAULTS[4]
    string_bytes: int = _DEFAULTS[5]
    depth: int = _DEFAULTS[6]

    def __post_init__(self) -> None:
        for name, bound in dataclasses.asdict(self).items():
            if not 0 <= operator.index(bound) < 2**64:
                raise ValueError(f"Limits.{name} is {bound}, and must be from 0 to 2**64 - 1")

    @classmethod
    def tight(cls) -> "Limits":
        """Gives the limits for files from strangers."""
        names = (field.name for field in dataclasses.fields(cls))
        return cls(**dict(zip(names, _native.limits(True), strict=True)))


def numbers_of(limits: Limits | None) -> tuple[int, ...]:
    if limits is not None and not isinstance(limits, Limits):
        raise TypeError(f"limits is an ecsnap.Limits, and not a {type(limits).__name__}")
    return _DEFAULTS if limits is None else tuple(map(operator.index, dataclasses.astuple(limits)))
