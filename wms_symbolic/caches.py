"""A table of results that cannot grow without bound."""

from typing import TypeVar

_Key = TypeVar("_Key")
_Result = TypeVar("_Result")


class Cache(dict[_Key, _Result]):
    """It forgets everything when it is full, so a hit costs no more than in any dictionary."""

    __slots__ = ("_limit",)

    def __init__(self, limit: int = 1 << 12) -> None:
        self._limit = limit

    def keep(self, key: _Key, result: _Result) -> _Result:
        if len(self) > self._limit:
            self.clear()
        self[key] = result
        return result
