"""The states that satisfy a SymPy formula, whose symbols are named by mCRL2 expressions.

SymPy's rewriting assumes two-valued logic, so here "no value" is a value like any other, which
equals only itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import and_, or_
from typing import Any

import sympy  # type: ignore[import-untyped]

from wms_symbolic.api.conversions.sympy_symbols import NO_VALUE, ValueName, constant
from wms_symbolic.api.states.state_expressions import read_expression
from wms_symbolic.errors import InputError
from wms_symbolic.language.syntax.diagnostics import quoted
from wms_symbolic.language.trees.terms import BOOL
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.queries.observations import conditions
from wms_symbolic.symbolic.space import Space


def satisfied(space: Space, formula: object, states: Bdd) -> Bdd:
    """A condition that is right within `states`."""
    if not isinstance(formula, sympy.Basic):
        message = f"expected mCRL2 text or a SymPy formula, not a {type(formula).__name__}"
        hint = "in SymPy, write `Eq(x, 1)` for `x == 1`" if isinstance(formula, bool) else None
        raise InputError(message, hint=hint)
    return _Reader(space, states).holds(formula)


class _Reader:
    def __init__(self, space: Space, states: Bdd) -> None:
        self._space = space
        self._states = states
        self._true, self._false = ~space.empty, space.empty
        self._formulas: dict[Any, Bdd] = {}
        self._symbols: dict[Any, dict[Any, Bdd]] = {}

    def holds(self, formula: Any) -> Bdd:
        if formula not in self._formulas:
            self._space.monitor.check()
            self._formulas[formula] = self._decide(formula)
        return self._formulas[formula]

    def _decide(self, formula: Any) -> Bdd:
        parts = map(self.holds, formula.args)
        match formula:
            case sympy.logic.boolalg.BooleanAtom():
                return self._true if formula else self._false
            case sympy.Symbol():
                expression = read_expression(self._space.network, formula.name, BOOL)
                return conditions(self._space, expression, self._states).get(True, self._false)
            case sympy.Not():
                return ~next(parts)
            case sympy.And():
                return reduce(and_, parts)
            case sympy.Or():
                return reduce(or_, parts)
            case sympy.Xor():
                return reduce(lambda a, b: ~a.equiv(b), parts)
            case sympy.Implies():
                return ~next(parts) | next(parts)
            case sympy.Equivalent():
                return reduce(and_, map(next(parts).equiv, parts))
            case sympy.ITE():
                condition, then, otherwise = parts
                return condition & then | ~condition & otherwise
            case sympy.Contains() if hasattr(formula.args[1], "as_relational"):
                return self.holds(formula.args[1].as_relational(formula.args[0]))
            case sympy.Ne():
                return ~self._equal(*formula.args)
            case sympy.Eq():
                return self._equal(*formula.args)
            case sympy.Rel():
                return reduce(or_, self._in_order(formula), self._false)
        hint = "use comparisons and Boolean symbols, joined by SymPy's logical operators"
        raise InputError(f"{quoted(str(formula))} is not a condition on states", hint=hint)

    def _equal(self, left: Any, right: Any) -> Bdd:
        fewer, more = sorted((self._values(left), self._values(right)), key=len)
        both = (where & more[value] for value, where in fewer.items() if value in more)
        return reduce(or_, both, self._false)

    def _in_order(self, relation: Any) -> Iterator[Bdd]:
        """Where a side has no value, no inequality holds."""
        for left, here in self._numbers(relation.lhs):
            self._space.monitor.check()
            for right, there in self._numbers(relation.rhs):
                if relation.func(left, right):
                    yield here & there

    def _numbers(self, term: Any) -> Iterator[tuple[Any, Bdd]]:
        for value, where in self._values(term).items():
            if value.is_number and value.is_extended_real:
                yield value, where
            elif value != ValueName(NO_VALUE):
                hint = 'write the comparison as mCRL2 text, as in `where("x < Done")`'
                raise InputError(f"{quoted(str(term))} is not a number", hint=hint)

    def _values(self, term: Any) -> dict[Any, Bdd]:
        """The states by the term's value, which is as `constant` gives it."""
        if term not in self._symbols:
            found: dict[Any, Bdd] = {}
            for value, where in self._evaluate(term):
                found[value] = found.get(value, self._false) | where
            self._symbols[term] = found
        return self._symbols[term]

    def _evaluate(self, term: Any) -> Iterator[tuple[Any, Bdd]]:
        evaluator = self._space.network.evaluator
        if isinstance(term, ValueName) or term == ValueName(NO_VALUE):
            yield ValueName(term.name), self._true
        elif isinstance(term, sympy.Symbol):
            expression = read_expression(self._space.network, term.name)
            for value, where in conditions(self._space, expression, self._states).items():
                yield constant(evaluator, value, expression.sort), where
        elif isinstance(term, sympy.logic.boolalg.Boolean):
            yield constant(evaluator, True, BOOL), self.holds(term)
            yield constant(evaluator, False, BOOL), ~self.holds(term)
        else:
            yield from self._arithmetic(term)

    def _arithmetic(self, term: Any) -> Iterator[tuple[Any, Bdd]]:
        rows: list[tuple[dict[Any, Any], Bdd]] = [({}, self._true)]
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
                rest &= ~where
                yield sympy.Rational(value) if value.is_Float else value, where
        yield ValueName(NO_VALUE), rest
