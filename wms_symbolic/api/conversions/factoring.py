"""Describes a set of tuples by a short formula of tests on single positions.

The formula follows the set's decision diagram, with values that lead to the same rest taken
together, and with whatever is independent of the rest moved out as a factor.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import InputError
from wms_symbolic.system.projections import Node

MOST_TESTS = 10_000  # SymPy takes minutes to print or walk much more
_FEW_BRANCHES = 64  # up to which all pairs are compared

Values: TypeAlias = frozenset[Value | None]


class Test(NamedTuple):
    """The value at `level` is one of `values`; saying so takes `size` comparisons."""

    size: int
    level: int
    values: Values


class Junction(NamedTuple):
    size: int
    operator: Literal["and", "or"]
    parts: tuple[Test | Junction, ...]


_TRUE = Junction(0, "and", ())


class Factoring:
    def __init__(self, cost: Callable[[int, Values], int], tick: Callable[[], None]) -> None:
        """`cost` gives the size of a test, which is 0 if every possible value passes it."""
        self._cost = cost
        self._tick = tick
        self._formulas: dict[tuple[Node, tuple[int, ...]], Test | Junction] = {}
        self._inclusions: dict[tuple[Node, Node], bool] = {}

    def formula(self, node: Node, levels: tuple[int, ...]) -> Test | Junction:
        """Of the node's tuples, cut down to `levels`. The values left out are independent."""
        if not levels:
            return _TRUE
        while node.level < levels[0]:
            node = next(iter(node.edges.values()))
        if (node, levels) not in self._formulas:
            self._tick()
            self._formulas[node, levels] = self._factored(node, levels)
        return self._formulas[node, levels]

    def _factored(self, node: Node, levels: tuple[int, ...]) -> Test | Junction:
        layers = {node.level: [node]}
        for level in range(node.level, levels[-1]):
            children = (child for parent in layers[level] for child in parent.edges.values())
            layers[level + 1] = list(dict.fromkeys(children))
        if free := [level for level in levels if _is_independent(layers[level])]:
            tests = [self._test(level, layers[level][0].edges) for level in free]
            rest = tuple(level for level in levels if level not in free)
            return _joined("and", [*tests, self.formula(node, rest)])
        for index, level in enumerate(levels[1:], 1):
            if len(layers[level]) == 1:
                lower = self.formula(layers[level][0], levels[index:])
                return _joined("and", [self.formula(node, levels[:index]), lower])
        return _joined("or", self._branches(node, levels[1:]))

    def _branches(self, node: Node, levels: tuple[int, ...]) -> Iterable[Test | Junction]:
        groups: dict[Node, list[Value | None]] = {}
        for value, child in node.edges.items():
            groups.setdefault(child, []).append(value)
        for child, values in groups.items():
            tests = [self._test(node.level, values)]
            if len(groups) <= _FEW_BRANCHES:
                # Values that allow at least this rest may be let in, if that is shorter to say.
                wider = [
                    v for other in groups if self._includes(other, child) for v in groups[other]
                ]
                tests.append(self._test(node.level, wider))
            shortest = min(tests, key=lambda test: test.size)
            yield _joined("and", [shortest, self.formula(child, levels)])

    def _includes(self, larger: Node, smaller: Node) -> bool:
        if larger.count <= smaller.count:
            return larger is smaller
        if (larger, smaller) not in self._inclusions:
            self._inclusions[larger, smaller] = all(
                value in larger.edges and self._includes(larger.edges[value], child)
                for value, child in smaller.edges.items()
            )
        return self._inclusions[larger, smaller]

    def _test(self, level: int, values: Iterable[Value | None]) -> Test:
        chosen = frozenset(values)
        return Test(self._cost(level, chosen), level, chosen)


def _is_independent(layer: list[Node]) -> bool:
    """Whether the same values are possible here after, and before, any others."""
    keys = layer[0].edges.keys()
    return all(node.edges.keys() == keys and len({*node.edges.values()}) == 1 for node in layer)


def _joined(operator: Literal["and", "or"], parts: Iterable[Test | Junction]) -> Junction:
    kept, size = [], 0
    for part in parts:
        kept.append(part)
        size += part.size
        if size > MOST_TESTS:
            hint = "take fewer variables, or parts of them such as `status(Store.table . 0)`"
            raise InputError(f"the formula needs more than {MOST_TESTS:,} comparisons", hint=hint)
    return Junction(size, operator, tuple(kept))
