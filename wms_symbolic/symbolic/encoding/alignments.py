"""Tells which *index* each entry of a table is about, so that several tables can be interleaved.

jobs: List(Job)                    entry 2 has index 2
plans: Pos -> Plan, counted from 1 the entry for 3 has index 2
chosen: FSet(Choice)               the member `choice(2, Done)` has index 2
"""

from collections.abc import Iterator
from typing import NamedTuple

from wms_symbolic.language.trees.terms import BOOL, NAT, Sort
from wms_symbolic.symbolic.encoding.shapes import (
    Key,
    ListShape,
    Shape,
    Shapes,
    StructShape,
    TableShape,
    is_whole_number,
)


class Alignment(NamedTuple):
    """The number at `path` in a key's nested tuples is the index plus `offset`."""

    path: tuple[int, ...]
    offset: int = 0

    def index_of(self, key: Key) -> int | None:
        """None if the key has no number there, as a member with another constructor."""
        for position in self.path:
            if type(key) is not tuple or position >= len(key):
                return None
            key = key[position]
        return key - self.offset if type(key) is int else None

    def moved(self, key: Key, index: int) -> Key:
        """The like of a key that has an index, for another index."""
        if not self.path:
            return index + self.offset
        position, inner = self.path[0], self._replace(path=self.path[1:])
        return (*key[:position], inner.moved(key[position], index), *key[position + 1 :])


def ways_to_align(
    shapes: Shapes, main: Shape, side: Shape
) -> Iterator[tuple[Alignment, Alignment]]:
    """Positions count from 0, and the numbers that name the elements may count from 1."""
    offsets = [0, *[1] * isinstance(side, TableShape), *[-1] * isinstance(main, TableShape)]
    for of_main, sort in _alignments(shapes, main):
        for own, own_sort in _alignments(shapes, side):
            for offset in (offsets if sort == NAT else [0]) if own_sort == sort else ():
                yield of_main, own._replace(offset=offset)


def _alignments(shapes: Shapes, shape: Shape) -> list[tuple[Alignment, Sort]]:
    """Each way to read an index from the keys of a table, with its sort: Nat or an enumeration."""
    if isinstance(shape, ListShape):
        return [(Alignment(()), NAT)]
    if isinstance(shape, StructShape):
        return [(Alignment((1,)), NAT)] if shape.is_array else []
    if not isinstance(shape, TableShape) or not shape.is_exact:
        return []
    paths = [(1,)] if len(shape.domain) == 1 else [(1, n) for n in range(len(shape.domain))]
    return [way for pair in zip(paths, shape.domain, strict=True) for way in _within(shapes, *pair)]


def _within(shapes: Shapes, path: tuple[int, ...], sort: Sort) -> Iterator[tuple[Alignment, Sort]]:
    if is_whole_number(sort):
        yield Alignment(path), NAT
    elif shapes.is_enumeration(sort) and sort != BOOL:
        yield Alignment(path), sort
    elif isinstance(shape := shapes.of(sort), StructShape):
        for position, field in shape.common_fields():
            yield from _within(shapes, (*path, 1 + position), field)
