"""The points of a sweep: every combination of the values of some constants.

points(axes({"n": "1..2", "on": True}))  # [{"n": "1", "on": "true"}, {"n": "2", "on": "true"}]
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product
from math import prod
from typing import TypeAlias

from wms_symbolic.api.loaded_models import constant_text
from wms_symbolic.errors import InputError

Value: TypeAlias = int | bool | str
Grid: TypeAlias = Mapping[str, Value | Iterable[Value]]
Point: TypeAlias = dict[str, str]

MOST_POINTS = 2_000  # the saved file is written anew for each row
_RANGE = re.compile(r"(-?\d{1,100})\s*\.\.\s*(-?\d{1,100})")


def axes(grid: Grid) -> dict[str, list[str]]:
    """The distinct values of each constant, as mCRL2 text. Raises InputError.

    A string in the grid is read as on the command line: `1..4`, `true,false` or `[1, 2],[]`.
    """
    if not grid:
        raise InputError("there is no constant to vary", hint="for example -D jobs=1..4")
    found = {}
    for name, given in grid.items():
        if isinstance(given, str):
            given = _listed(name, given)
        values = list(islice(given, MOST_POINTS + 1)) if isinstance(given, Iterable) else [given]
        if not values:
            raise InputError(f"`{name}` has no values")
        found[name] = list(dict.fromkeys(constant_text(name, value) for value in values))
        if max(len(values), prod(map(len, found.values()))) > MOST_POINTS:
            raise InputError(f"the grid has more than the limit of {MOST_POINTS:,} points")
    return found


def points(values: Mapping[str, list[str]]) -> list[Point]:
    """The last constant varies fastest."""
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def _listed(name: str, text: str) -> Iterator[Value]:
    for item in map(str.strip, _outside_brackets(text)):
        if bounds := _RANGE.fullmatch(item):
            low, high = map(int, bounds.groups())
            if low > high:
                raise InputError(f"the range {item} of `{name}` is empty", hint=f"{high}..{low}")
            yield from range(low, high + 1)
        elif not item or ".." in item:
            hint = "write values and ranges of whole numbers, as in 1..4,8"
            raise InputError(f"cannot read the values `{text}` of `{name}`", hint=hint)
        else:
            yield item


def _outside_brackets(text: str) -> Iterator[str]:
    """The parts between the commas that no bracket encloses."""
    depth = start = 0
    for offset, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            yield text[start:offset]
            start = offset + 1
    yield text[start:]
