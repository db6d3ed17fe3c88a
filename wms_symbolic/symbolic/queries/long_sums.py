"""Compares long sums of variables by a walk over the diagram of a set of states.

    idle + busy + done == 100      is true below a node, if each path from there adds up to the rest

A true invariant is thus decided at the root. Adders would build the sum for all values, reachable
or not, and their diagrams grow with each term.
"""

import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.planning.linear_forms import linear
from wms_symbolic.data.values.building import is_number
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import Builtin, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.cells import Cell
from wms_symbolic.symbolic.encoding.shapes import NUMBER, SIGN
from wms_symbolic.symbolic.encoding.slots import Slot, top_down
from wms_symbolic.system.monitor import Monitor

_Weights: TypeAlias = dict[Slot, dict[int, int]]
"""What each code of a slot adds to the sum."""

_TESTS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class LongSum(NamedTuple):
    """Says that `test(constant + the weights of a state's codes, 0)`."""

    test: Callable[[int, int], bool]
    constant: int
    weights: _Weights

    def holding(self, states: Bdd, monitor: Monitor) -> Bdd | None:
        """The part of a set over its slots. None if a code has no weight, or the walk is long."""
        slots, meter = top_down(self.weights), monitor.meter
        engine = slots[0].engine
        edges: list[dict[Bdd, list[tuple[int, int, Bdd]]]] = []
        nodes = [states]
        for slot in slots:
            monitor.check()
            own, branches = self.weights[slot], {node: slot.branches(node) for node in nodes}
            if any(code not in own for found in branches.values() for code, _ in found):
                return None
            edges.append({n: [(c, own[c], to) for c, to in found] for n, found in branches.items()})
            nodes = list({to: None for found in branches.values() for _, to in found})
            meter.work += sum(map(len, branches.values()))

        bounds = [{engine.true: (0, 0)}]
        for level in reversed(edges):
            monitor.check()
            below, above = bounds[-1], {}
            for node, found in level.items():
                least = min([weight + below[to][0] for _, weight, to in found])
                above[node] = least, max([weight + below[to][1] for _, weight, to in found])
            bounds.append(above)
        bounds.reverse()

        known: dict[tuple[int, Bdd, int], Bdd] = {}
        end = meter.work + meter.tuning.sum_work

        def part(depth: int, node: Bdd, total: int) -> Bdd:
            least, most = bounds[depth][node]
            least, most = total + least, total + most
            truth = self.test(least, 0)
            if truth == self.test(most, 0) == self.test(min(max(least, 0), most), 0):
                return node if truth else engine.false
            if (key := (depth, node, total)) not in known and meter.work < end:
                monitor.check()
                found, holds = engine.false, slots[depth].holds
                for code, weight, to in edges[depth][node]:
                    found |= holds(code) & part(depth + 1, to, total + weight)
                meter.work += 4 * len(edges[depth][node])
                known[key] = found
            return known.get(key, engine.false)

        whole = part(0, states, self.constant)
        return whole if meter.work < end else None


def long_sum(term: Term, cells: Mapping[Variable, Cell], evaluator: Evaluator) -> LongSum | None:
    """None unless it compares sums of terms that each read one slot, or one number in binary."""
    if not (isinstance(term, Builtin) and term.operator in _TESTS):
        return None
    if not all(is_number(side.sort) for side in term.arguments):
        return None
    difference = linear(term.arguments[0]).plus(linear(term.arguments[1]), -1)
    weights: _Weights = {}
    for atom, factor in difference.factors.items():
        read = list(free_variables(atom))
        own = _weights(atom, read[0], cells[read[0]], evaluator) if len(read) == 1 else None
        if own is None:
            return None
        for slot, values in own.items():
            before = weights.get(slot, dict.fromkeys(values, 0))
            weights[slot] = {c: before[c] + factor * n for c, n in values.items() if c in before}
    # A variable that cancels out must still have a value.
    if not all(cell.slot in weights for cell in cells.values()):
        return None
    return LongSum(_TESTS[term.operator], difference.constant, weights)


def _weights(atom: Term, variable: Variable, cell: Cell, evaluator: Evaluator) -> _Weights | None:
    """A code is left out where the atom is no whole number."""
    if cell.shape is NUMBER and atom == variable and SIGN not in cell.parts:
        digits = {part.slot: {0: 0, 1: 1 << exponent} for exponent, part in cell.parts.items()}
        return digits | {cell.slot: {c: 0 for c, head in enumerate(cell.slot.values) if head == 0}}
    if cell.shape is not None:
        return None
    function, found = evaluator.compile(atom, (variable,)), {}
    for code, value in enumerate(cell.slot.values):
        with suppress(EvaluationError):
            if type(number := function(value)) is int:
                found[code] = number
    return {cell.slot: found}
