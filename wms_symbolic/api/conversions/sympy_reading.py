"""The states that satisfy a SymPy formula, whose symbols are named by mCRL2 expressions.

SymPy's rewriting assumes two-valued logic, so here "no value" is a value like any other, which
equals only itself.
"""

from collections.abc import Iterator
from functools import partial, reduce
from operator import and_, or_
from typing import Any

import sympy  # type: ignore[import-untyped]

from wms_symbolic.api.conversions.sympy_symbols import NO_VALUE, ValueName, constant
from wms_symbolic.api.states.state_expressions import read_expression
from wms_symbolic.errors import InputError
from wms_symbolic.language.syntax.diagnostics import quoted
from wms_symbolic.language.trees.terms import BOOL
from wms_symbolic.system.transition_system import States, TransitionSystem, union


def satisfied(space: TransitionSystem, formula: object, states: States) -> States:
    """A condition that is right within `states`."""
    if not isinstance(formula, sympy.Basic):
        message = f"expected mCRL2 text or a SymPy formula, not a {type(formula).__name__}"
        hint = "in SymPy, write `Eq(x, 1)` for `x == 1`" if isinstance(formula, bool) else None
        raise InputError(message, hint=hint)
    return _Reader(space, states).holds(formula)


class _Reader:
    def __init__(self, space: TransitionSystem, states: States) -> None:
        self._space = space
        self._states = states
        self._true, self._false = space.universe, space.empty
        self._formulas: dict[Any, States] = {}
        self._symbols: dict[Any, dict[Any, States]] = {}

    def holds(self, formula: Any) -> States:
        if formula not in self._formulas:
            self._space.monitor.check()
            self._formulas[formula] = self._decide(formula)
        return self._formulas[formula]

    def _decide(self, formula: Any) -> States:
        parts = map(self.holds, formula.args)
        match formula:
            case sympy.logic.boolalg.BooleanAtom():
                return self._true if formula else self._false
            case sympy.Symbol():
                expression = read_expression(self._space.network, formula.name, BOOL)
                return self._space.values(expression, self._states).get(True, self._false)
            case sympy.Not():
                return self._not(next(parts))
            case sympy.And():
                return reduce(and_, parts)
            case sympy.Or():
                return reduce(or_, parts)
            case sympy.Xor():
                return reduce(self._xor, parts)
            case sympy.Implies():
                return self._not(next(parts)) | next(parts)
            case sympy.Equivalent():
                return self._not(union(self._space, map(partial(self._xor, next(parts)), parts)))
            case sympy.ITE():
                condition, then, otherwise = parts
                return condition & then | self._space.minus(otherwise, condition)
            case sympy.Contains() if hasattr(formula.args[1], "as_relational"):
                return self.holds(formula.args[1].as_relational(formula.args[0]))
            case sympy.Ne():
                return self._not(self._equal(*formula.args))
            case sympy.Eq():
                return self._equal(*formula.args)
            case sympy.Rel():
                return union(self._space, self._in_order(formula))
        hint = "use comparisons and Boolean symbols, joined by SymPy's logical operators"
        raise InputError(f"{quoted(str(formula))} is not a condition on states", hint=hint)

    def _not(self, states: States) -> States:
        return self._space.minus(self._true, states)

    def _xor(self, one: States, other: States) -> States:
        return self._space.minus(one | other, one & other)

    def _equal(self, left: Any, right: Any) -> States:
        fewer, more = sorted((self._values(left), self._values(right)), key=len)
        both = (where & more[value] for value, where in fewer.items() if value in more)
        return union(self._space, both)

    def _in_order(self, relation: Any) -> Iterator[States]:
        """Where a side has no value, no inequality holds."""
        for left, here in self._numbers(relation.lhs):
            self._space.monitor.check()
            for right, there in self._numbers(relation.rhs):
                if relation.func(left, right):
                    yield here & there

    def _numbers(self, term: Any) -> Iterator[tuple[Any, States]]:
        for value, where in self._values(term).items():
            if value.is_number and value.is_extended_real:
                yield value, where
            elif value != ValueName(NO_VALUE):
                hint = 'write the comparison as mCRL2 text, as in `where("x < Done")`'
                raise InputError(f"{quoted(str(term))} is not a number", hint=hint)

    def _values(self, term: Any) -> dict[Any, States]:
        """The states by the term's value, which is as `constant` gives it."""
        if term not in self._symbols:
            found: dict[Any, States] = {}
            for value, where in self._evaluate(term):
                found[value] = found.get(value, self._false) | where
            self._symbols[term] = found
        return self._symbols[term]

    def _evaluate(self, term: Any) -> Iterator[tuple[Any, States]]:
        evaluator = self._space.network.evaluator
        if isinstance(term, ValueName) or term == ValueName(NO_VALUE):
            yield ValueName(term.name), self._true
        elif isinstance(term, sympy.Symbol):
            expression = read_expression(self._space.network, term.name)
            for value, where in self._space.values(expression, self._states).items():
                yield constant(evaluator, value, expression.sort), where
        elif isinstance(term, sympy.logic.boolalg.Boolean):
            yield constant(evaluator, True, BOOL), self.holds(term)
            yield constant(evaluator, False, BOOL), self._not(self.holds(term))
        else:
            yield from self._arithmetic(term)

    def _arithmetic(self, term: Any) -> Iterator[tuple[Any, States]]:
        rows: list[tuple[dict[Any, Any], States]] = [({}, self._true)]
        for symbol in term.free_symbols:
            self._space.monitor.check()
            numbers = list(self._numbers(symbol))
            longer = (({**row, symbol: n}, a & b) for row, a in rows for n, b in numbers)
            rows = [row for row in longer if row[1] & self._states != self._false]
        rest = self._true
        for row, where in rows:
            try:
                value = term.xreplace(row)
            except ZeroDivisionError:
                continue
            if not value.is_number:
                raise InputError(f"cannot evaluate {quoted(str(value))}")
            if value.is_extended_real:
                rest = self._space.minus(rest, where)
                yield sympy.Rational(value) if value.is_Float else value, where
        yield ValueName(NO_VALUE), rest
