"""The subsets of a finite set and the sub-bags of a finite bag, which are made one at a time."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from wms_symbolic.data.values.representation import Bag, Comprehension, Value, ordered
from wms_symbolic.data.values.sort_values import MOST_VALUES
from wms_symbolic.data.values.stuck import fail


class Subsets:
    """The sets or bags from `lower` to `upper` whose size is from `start` to below `stop`.

    Its length is exact up to MOST_VALUES, and otherwise some larger number.
    """

    def __init__(self, upper: Value, lower: Value, start: int, stop: float = math.inf) -> None:
        if Comprehension in (type(upper), type(lower)):
            fail()
        self._lower: Value = lower if type(upper) is Bag else frozenset(lower)
        self._spare = upper - self._lower
        self._elements = ordered(self._spare)
        is_bag = type(upper) is Bag
        self._counts = [self._spare.count(e) if is_bag else 1 for e in self._elements]
        fixed = sum(lower.counts.values()) if is_bag else len(lower)
        most = int(min(stop - 1 - fixed, sum(self._counts))) if lower <= upper else -1
        self._sizes = range(max(start - fixed, 0), most + 1)

    def __len__(self) -> int:
        ways = Counter({0: 1} if self._sizes else {})
        total, later = ways.total(), sum(self._counts)
        for count in self._counts:
            later -= count
            choices = {size: self._choices(size, count, later) for size in ways}
            total = sum(ways[size] * (taken.stop - taken.start) for size, taken in choices.items())
            if total > MOST_VALUES or not later:
                break
            before, ways = ways, Counter()
            for size, taken in choices.items():
                for number in taken:
                    ways[size + number] += before[size]
        return min(total, MOST_VALUES + 1)

    def _choices(self, size: int, count: int, later: int) -> range:
        """How many of an element can join `size` others, if up to `later` more may follow."""
        least = max(self._sizes.start - size - later, 0)
        return range(least, min(count + 1, self._sizes.stop - size))

    def __iter__(self) -> Iterator[Value]:
        if type(self._spare) is not Bag:
            for size in self._sizes:
                yield from map(self._lower.union, combinations(self._elements, size))
        elif self._sizes:
            yield from self._bags((*self._lower.counts.items(),), 0, 0, sum(self._counts))

    def _bags(
        self, entries: tuple[tuple[Value, int], ...], index: int, size: int, room: int
    ) -> Iterator[Bag]:
        if not room or size == self._sizes[-1]:
            yield Bag(entries)
            return
        element, count = self._elements[index], self._counts[index]
        for taken in self._choices(size, count, room - count):
            more = (*entries, (element, taken)) if taken else entries
            yield from self._bags(more, index + 1, size + taken, room - count)
