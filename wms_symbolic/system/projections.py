"""The tuples of values that some expressions have in a set of states, as a decision diagram."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from wms_symbolic.data.values.representation import Value, ordered
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.queries.observations import Expression, conditions, slots_for
from wms_symbolic.symbolic.space import Space


class Node:
    """A set of tuples of the values from `level` on, by their first. Equal sets are one node.

    The values of `edges` ascend, and None, for no value, is the first. The last node has no edge.
    """

    __slots__ = ("count", "edges", "level")

    def __init__(self, level: int, edges: dict[Value | None, Node]) -> None:
        self.level = level
        self.edges = edges
        self.count: int = sum(child.count for child in edges.values()) or 1

    def rows(self) -> Iterator[tuple[Value | None, ...]]:
        pending: list[tuple[tuple[Value | None, ...], Node]] = [((), self)]
        while pending:
            row, node = pending.pop()
            if not node.edges:
                yield row
            pending += [((*row, value), child) for value, child in reversed(node.edges.items())]


def projection(space: Space, expressions: Sequence[Expression], states: Bdd) -> Node:
    """`states` is not empty. The cost follows the diagram's size, not the number of tuples."""
    encoding = space.encoding
    read = [slots_for(space, expression.places.values()) for expression in expressions]
    last_use = {slot: level for level, slots in enumerate(read) for slot in slots}
    states = encoding.project(states, last_use)
    finished = [
        encoding.cube(slot for slot in slots if last_use[slot] == level)
        for level, slots in enumerate(read)
    ]
    splitters = [_Splitter(space, expression, states) for expression in expressions]
    by_states: dict[tuple[int, Bdd], Node] = {}
    unique: dict[object, Node] = {}
    end = Node(len(expressions), {})

    def node(level: int, states: Bdd) -> Node:
        if level == end.level:
            return end
        if (level, states) not in by_states:
            edges = {
                value: node(level + 1, encoding.engine.exists(part, finished[level]))
                for value, part in splitters[level].split(states)
            }
            by_states[level, states] = unique.setdefault(tuple(edges.items()), Node(level, edges))
        return by_states[level, states]

    return node(0, states)


class _Splitter:
    """Splits sets by an expression's value. Halving the values spares trying each of them."""

    def __init__(self, space: Space, expression: Expression, states: Bdd) -> None:
        self._space = space
        parts = conditions(space, expression, states)
        self._values = [None] * (None in parts) + ordered(v for v in parts if v is not None)
        self._unions = [[parts[value] for value in self._values]]
        while len(below := self._unions[-1]) > 1:
            pairs = [left | right for left, right in zip(below[::2], below[1::2], strict=False)]
            self._unions.append(pairs + below[2 * len(pairs) :])

    def split(self, states: Bdd) -> list[tuple[Value | None, Bdd]]:
        found = [(0, states)]
        for unions in reversed(self._unions[:-1]):
            self._space.monitor.check()
            halves = [
                (index, part & unions[index])
                for parent, part in found
                for index in range(2 * parent, min(2 * parent + 2, len(unions)))
            ]
            found = [half for half in halves if half[1] != self._space.empty]
        return [(self._values[index], part) for index, part in found]
