"""Number terms as sums of multiples of atoms, and comparisons as constraints on such sums.

`x / 10 <= 3 / 4` becomes `2 * x - 15 <= 0`: a constraint has no fractions.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from wms_symbolic.data.operations.catalogue import WIDENINGS
from wms_symbolic.data.values.building import is_number, number, sort_name
from wms_symbolic.data.values.representation import Value, whole
from wms_symbolic.language.trees.terms import INT, REAL, Builtin, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables


class Linear(NamedTuple):
    """`constant` plus each atom times its factor, which is not 0. An atom is any other term.

    The numbers are exact, and may be fractions.
    """

    factors: dict[Term, Value]
    constant: Value

    def plus(self, other: Linear, times: Value = 1) -> Linear:
        factors = dict(self.factors)
        for atom, factor in other.factors.items():
            total = factors.pop(atom, 0) + times * factor
            if total:
                factors[atom] = whole(total)
        return Linear(factors, whole(self.constant + times * other.constant))

    def scaled(self, factor: Value) -> Linear:
        return ZERO.plus(self, factor)

    def divided(self, divisor: Value) -> Linear:
        from fractions import Fraction

        return self.scaled(Fraction(1, divisor))

    def shifted(self, amount: int) -> Linear:
        return Linear(self.factors, self.constant + amount)

    def without(self, atom: Term) -> Linear:
        return Linear({a: f for a, f in self.factors.items() if a != atom}, self.constant)

    def is_linear_in(self, variable: Variable) -> bool:
        """Whether the variable is an atom, and occurs in no other."""
        return [atom for atom in self.factors if variable in free_variables(atom)] == [variable]

    @property
    def denominator(self) -> int:
        return math.lcm(self.constant.denominator, *[f.denominator for f in self.factors.values()])

    @property
    def is_whole(self) -> bool:
        return self.denominator == 1 and all(sort_name(a.sort) != "Real" for a in self.factors)

    def term(self) -> Term:
        if (denominator := self.denominator) > 1:
            return Builtin("/", (self.scaled(denominator).term(), number(denominator)), REAL)
        sort = INT if self.is_whole else REAL
        total: Term | None = None
        for atom, factor in sorted(self.factors.items(), key=lambda entry: entry[1] < 0):
            part = atom if abs(factor) == 1 else Builtin("*", (number(abs(factor)), atom), sort)
            if total is None:
                total = part if factor > 0 else Builtin("-", (part,), sort)
            else:
                total = Builtin("+" if factor > 0 else "-", (total, part), sort)
        if total is None:
            return number(self.constant)
        return Builtin("+", (total, number(self.constant)), sort) if self.constant else total


ZERO = Linear({}, 0)


def linear(term: Term) -> Linear:
    if type(term) is Literal and hasattr(term.value, "denominator"):
        return Linear({}, term.value)
    if type(term) is Builtin:
        match term.operator, term.arguments:
            case "+" | "-", (left, right):
                return linear(left).plus(linear(right), 1 if term.operator == "+" else -1)
            case "-", (operand,):
                return linear(operand).scaled(-1)
            case "succ" | "pred", (operand,):
                return linear(operand).shifted(1 if term.operator == "succ" else -1)
            case "*", (left, right):
                a, b = linear(left), linear(right)
                if not a.factors or not b.factors:
                    return a.scaled(b.constant) if a.factors else b.scaled(a.constant)
            case "/", (left, right):
                divisor = linear(right)
                if divisor.constant and not divisor.factors:
                    return linear(left).divided(divisor.constant)
            case operator, (operand,) if operator in WIDENINGS:
                return linear(operand)
    return Linear({term: 1}, 0)


class Constraint(NamedTuple):
    """`form <= 0`, or `form < 0` if it is strict, which only one with a Real atom is."""

    form: Linear
    is_strict: bool


def constraints(term: Term) -> list[Constraint]:
    """What a comparison of numbers says; nothing for any other term."""
    if type(term) is not Builtin or term.operator not in ("==", "<", "<=", ">", ">="):
        return []
    left, right = term.arguments
    if not is_number(left.sort):
        return []
    if term.operator[0] == ">":
        left, right = right, left
    form = linear(left).plus(linear(right), -1)
    return _zero(form) if term.operator == "==" else [_below_zero(form, len(term.operator) == 1)]


def _below_zero(form: Linear, is_strict: bool = False) -> Constraint:
    if (denominator := form.denominator) > 1:
        form = form.scaled(denominator)
    if is_strict and form.is_whole:
        return Constraint(form.shifted(1), False)
    return Constraint(form, is_strict)


def _zero(form: Linear) -> list[Constraint]:
    return [_below_zero(form), _below_zero(form.scaled(-1))]


def implied(stated: Iterable[Constraint]) -> list[Constraint]:
    """What ties the atoms of some constraints to their operands, as `floor(x) <= x` does."""
    found = []
    atoms = list(dict.fromkeys([atom for form, _ in stated for atom in form.factors]))
    for atom in atoms:  # the list grows while it is read
        if ties := _ties(atom):
            found += ties
            atoms += dict.fromkeys([a for form, _ in ties for a in form.factors if a not in atoms])
    return found


def _ties(atom: Term) -> list[Constraint]:
    if type(atom) is not Builtin:
        return []
    own = Linear({atom: 1}, 0)
    match atom.operator, atom.arguments:
        case "floor", (operand,):
            return _rounded_down(own, linear(operand))
        case "ceil", (operand,):
            return _rounded_down(own.scaled(-1), linear(operand).scaled(-1))
        case "round", (operand,):
            return _rounded_down(own, linear(operand).plus(ZERO.shifted(1).divided(2)))
        case "div", (dividend, Literal(int(divisor))) if divisor > 0:
            return _rounded_down(own, linear(dividend).divided(divisor))
        case "mod", (dividend, Literal(int(divisor))) if divisor > 0:
            quotient = Linear({Builtin("div", atom.arguments, INT): divisor}, 0)
            return _zero(own.plus(quotient).plus(linear(dividend), -1))
        case "abs", (operand,):
            return [_below_zero(linear(operand).scaled(sign).plus(own, -1)) for sign in (1, -1)]
        case "max", operands:
            return [_below_zero(linear(operand).plus(own, -1)) for operand in operands]
        case "min", operands:
            return [_below_zero(own.plus(linear(operand), -1)) for operand in operands]
    return []


def _rounded_down(result: Linear, exact: Linear) -> list[Constraint]:
    excess = exact.plus(result, -1)
    return [_below_zero(excess.scaled(-1)), _below_zero(excess.shifted(-1), is_strict=True)]
