"""Number terms as sums of multiples of atoms, and comparisons as constraints on such sums."""

from __future__ import annotations

from typing import NamedTuple

from wms_symbolic.data.building import is_number, number, sort_name
from wms_symbolic.data.operations import WIDENINGS
from wms_symbolic.language.terms import INT, REAL, Builtin, Literal, Term


class Linear(NamedTuple):
    """`constant` plus each atom times its factor, which is not 0. An atom is any other term."""

    factors: dict[Term, int]
    constant: int

    def plus(self, other: Linear, times: int = 1) -> Linear:
        factors = dict(self.factors)
        for atom, factor in other.factors.items():
            total = factors.pop(atom, 0) + times * factor
            if total:
                factors[atom] = total
        return Linear(factors, self.constant + times * other.constant)

    def scaled(self, factor: int) -> Linear:
        return ZERO.plus(self, factor)

    def shifted(self, amount: int) -> Linear:
        return Linear(self.factors, self.constant + amount)

    def without(self, atom: Term) -> Linear:
        return Linear({a: f for a, f in self.factors.items() if a != atom}, self.constant)

    @property
    def is_whole(self) -> bool:
        return all(sort_name(atom.sort) != "Real" for atom in self.factors)

    def term(self) -> Term:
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
    if type(term) is Literal and type(term.value) is int:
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
    if term.operator == "==":
        return [Constraint(form, False), Constraint(form.scaled(-1), False)]
    if len(term.operator) == 2:
        return [Constraint(form, False)]
    return [Constraint(form.shifted(1), False) if form.is_whole else Constraint(form, True)]
