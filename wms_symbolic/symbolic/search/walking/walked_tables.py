"""Keeps what a walk has seen in one table, and makes from that the values to lay its cells out for.

seen: [New, New], [Done, New]      samples: [New, New], [Done, Done]
"""

from collections.abc import Iterable

from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import Sort
from wms_symbolic.symbolic.encoding.alignments import Alignment
from wms_symbolic.symbolic.encoding.shapes import Key, KeyPath, Parts, Shape, Shapes, TableShape


class WalkedTable:
    """What has been seen in a variable whose parts are alike."""

    def __init__(self, shapes: Shapes, shape: Shape) -> None:
        self._shapes = shapes
        self.shape = shape
        self._first: dict[Key, Value] = {}
        self._heads: dict[Value, dict[Key, None]] = {}
        self.elements: dict[tuple[Sort, Value], None] = {}
        self.varying: set[Key] = set()
        self.cells = 0
        """That the samples need."""

    def indexes(self, alignment: Alignment) -> list[int]:
        return sorted({i for i in map(alignment.index_of, self._first) if i is not None})

    def parts(self, value: Value | None) -> Parts:
        return {} if value is None else self.shape.take_apart(value)[1]

    def spread(self, alignment: Alignment, indexes: Iterable[int]) -> None:
        """Take it that an entry which was seen at one of these indexes can be at all."""
        for keys in self._heads.values() if isinstance(self.shape, TableShape) else ():
            seen = [key for key in keys if alignment.index_of(key) is not None]
            likes = dict.fromkeys(alignment.moved(key, 0) for key in seen)
            for key in [alignment.moved(like, index) for index in indexes for like in likes]:
                keys[key] = None
                self._first.setdefault(key, self.shape.default(key))

    def note(self, value: Value) -> Iterable[Value]:
        """The elements of one more value."""
        head, parts = self.shape.take_apart(value)
        self._heads.setdefault(head, {}).update(dict.fromkeys(parts))
        for key, part in parts.items():
            self.elements[self.shape.part_sort(key), part] = None
            if key not in self._first:
                default = self.shape.default(key)
                self._first[key] = part if default is None else default
            if self._first[key] != part:
                self.varying.add(key)
        return parts.values()

    def samples(self, are_whole: bool) -> list[Value]:
        """Values that give each element that varies all the cells and values that any has had.

        Elements that `are_whole` have one cell each.
        """
        known: set[tuple[KeyPath, Value]] = set()
        telling = []
        for sort, element in self.elements:
            before = len(known)
            cells = self._shapes.cells(element, sort, (sort,))
            known.update([((sort,), element)] if are_whole else cells)
            if len(known) > before:
                telling.append((sort, element))
        self.cells = len(self._first) * len({path for path, _ in known})
        shape, first = self.shape, self._first
        return [
            shape.assemble(
                head,
                {k: element if shape.part_sort(k) == sort else first[k] for k in keys},
            )
            for head, keys in self._heads.items()
            for sort, element in telling
        ]
