"""Read-only mappings of what a save holds."""

import difflib
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from ._errors import NotFoundError

T = TypeVar("T")


class Catalog(Mapping[str, T]):
    """Reads a value only when it is asked for. A missing name raises NotFoundError, which suggests a near one."""

    def __init__(self, noun: str, readers: Mapping[str, Callable[[], T]]) -> None:
        self._noun = noun
        self._readers = readers

    def __getitem__(self, name: str) -> T:
        if name in self._readers:
            return self._readers[name]()
        wanted = str(name)
        near = difflib.get_close_matches(wanted, self._readers, 1) or [one for one in self if wanted in one]
        hint = f"; did you mean {near[0]!r}?" if near else ""
        raise NotFoundError("not_found", f"there is no {self._noun} {name!r}{hint}")

    def __contains__(self, name: object) -> bool:
        return name in self._readers

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)

    def __repr__(self) -> str:
        return f"<{self._noun}s {list(self)}>"


def catalog_of(noun: str, values: Mapping[str, T]) -> Catalog[T]:
    def reader_of(value: T) -> Callable[[], T]:
        return lambda: value

    return Catalog(noun, {name: reader_of(value) for name, value in values.items()})
