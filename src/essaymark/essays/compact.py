"""Sequences for a million rows, which hold no Python object for each."""

from abc import abstractmethod
from array import array
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Generic, TypeVar, overload

Item = TypeVar("Item")


class _Texts(Sequence[str]):
    """Makes each text when it is asked for. A slice is a list."""

    @abstractmethod
    def _one(self, index: int) -> str: ...

    def _many(self, rows: range) -> list[str]:
        return list(map(self._one, rows))

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        rows = range(len(self))[index]
        return self._many(rows) if isinstance(rows, range) else self._one(rows)


class Packed(_Texts):
    """Short texts, end to end in one buffer."""

    def __init__(self) -> None:
        self._bytes, self._bounds = bytearray(), array("q", [0])

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def extend(self, texts: Sequence[str]) -> None:
        encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
        self._bounds.extend(accumulate(map(len, encoded), initial=self._bounds.pop()))
        self._bytes += b"".join(encoded)

    def _one(self, index: int) -> str:
        return self._bytes[self._bounds[index] : self._bounds[index + 1]].decode("utf-8", "surrogatepass")

    def _many(self, rows: range) -> list[str]:
        if rows.step != 1:
            return super()._many(rows)
        bounds = pairwise(self._bounds[rows.start : rows.stop + 1])
        return [self._bytes[start:end].decode("utf-8", "surrogatepass") for start, end in bounds]


class Same(_Texts):
    """One text, so many times."""

    def __init__(self, text: str, count: int) -> None:
        self._text, self._count = text, count

    def __len__(self) -> int:
        return self._count

    def _one(self, index: int) -> str:
        return self._text


class Named(_Texts, Generic[Item]):
    """The names of items, for a message that shows only the first few."""

    def __init__(self, items: Sequence[Item], name: Callable[[Item], str]) -> None:
        self._items, self._name = items, name

    def __len__(self) -> int:
        return len(self._items)

    def _one(self, index: int) -> str:
        return self._name(self._items[index])
