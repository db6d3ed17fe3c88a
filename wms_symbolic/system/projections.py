"""The values that expressions have in a set of states.

states (x, y):  (0, a) (0, b) (1, a) (1, b) (2, a)
projection:     0 and 1 lead to the node {a, b}, and 2 to the node {a}
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import or_

from wms_symbolic.data.values.representation import Value, ordered
from wms_symbolic.system.transition_system import Expression, States, TransitionSystem
from wms_symbolic.system.union_trees import UnionTree, split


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


class Classes:
    """Of some reached states, those in `sets[i]` give an expression the value `values[i]`.

    The values ascend, and None is the first. There may be very many, so nothing tries each.
    """

    def __init__(self, space: TransitionSystem, expression: Expression, states: States) -> None:
        found = space.values(expression, states)
        self.values = [None] * (None in found) + ordered(v for v in found if v is not None)
        self.sets = [found[value] for value in self.values]
        self.tree = UnionTree(self.sets, or_)


def projection(space: TransitionSystem, expressions: Sequence[Expression], states: States) -> Node:
    """`states` is not empty. The cost follows the diagram's size, not the number of tuples."""
    view = space.view(expressions)
    states = view.of(states)
    classes = [Classes(space, expression, states) for expression in expressions]
    by_states: dict[tuple[int, States], Node] = {}
    unique: dict[object, Node] = {}
    end = Node(len(expressions), {})

    def node(level: int, states: States) -> Node:
        if level == end.level:
            return end
        if (level, states) not in by_states:
            edges = {
                classes[level].values[index]: node(level + 1, view.past(level, part))
                for index, part in split(space, classes[level].tree, states).items()
            }
            by_states[level, states] = unique.setdefault(tuple(edges.items()), Node(level, edges))
        return by_states[level, states]

    return node(0, states)
