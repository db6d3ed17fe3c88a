"""Sets of labels that can be combined without knowing which labels a model has.

    `!(exists n: Nat. a(n)) || a(3)`:   all labels, except those of the shape `a`, except `a(3)`

Shapes and labels are numbered by an `Alphabet`, in the order in which it meets them.
"""

from collections.abc import Sequence
from typing import NamedTuple


class LabelSet(NamedTuple):
    """A default, the shapes that are exceptions to it, and the labels that are so to those."""

    default: bool
    shapes: frozenset[int] = frozenset()
    labels: frozenset[tuple[int, int]] = frozenset()

    def has_shape(self, shape: int) -> bool:
        """Whether it has the labels of this shape, but for those in `labels`."""
        return self.default != (shape in self.shapes)

    def has(self, shape: int, label: int) -> bool:
        return self.has_shape(shape) != ((shape, label) in self.labels)

    def named_shapes(self) -> list[int]:
        """Those of its exceptions."""
        return sorted(self.shapes.union(shape for shape, _ in self.labels))

    def complement(self) -> "LabelSet":
        return LabelSet(not self.default, self.shapes, self.labels)


NOTHING, EVERYTHING = LabelSet(False), LabelSet(True)


def union(parts: Sequence[LabelSet]) -> LabelSet:
    if len(parts) == 1:
        return parts[0]
    listed = [part.labels for part in parts if not part.default and not part.shapes]
    sets = {part for part in parts if part.default or part.shapes}
    merged = LabelSet(False, labels=frozenset().union(*listed))
    if not sets:
        return merged
    sets.add(merged)
    default = any(part.default for part in sets)
    shapes = frozenset(
        shape
        for shape in frozenset().union(*[part.shapes for part in sets])
        if any(part.has_shape(shape) for part in sets) != default
    )
    labels = frozenset(
        (shape, label)
        for shape, label in frozenset().union(*[part.labels for part in sets])
        if any(part.has(shape, label) for part in sets) != (default != (shape in shapes))
    )
    return LabelSet(default, shapes, labels)


def difference(one: LabelSet, other: LabelSet) -> LabelSet:
    return union([one.complement(), other]).complement()


def intersection(parts: Sequence[LabelSet]) -> LabelSet:
    return union([part.complement() for part in parts]).complement()
