"""Shows that comparisons of numbers contradict each other, as `x >= 8 && x * x < 50` does."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from wms_symbolic.data.planning.linear_forms import Constraint, Linear, implied, linear
from wms_symbolic.data.values.building import LEAST, sort_name
from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import Builtin, Literal, Term

# Inclusive ends, each an exact number or an infinite float.
Interval: TypeAlias = tuple[Value, Value]

_MOST_CONSTRAINTS = 200
_LARGEST_EXPONENT = 4096


class Intervals:
    """`work` counts the constraints that it has derived."""

    def __init__(self, constraints: Sequence[Constraint]) -> None:
        self.work = 0
        self._constraints = constraints
        self._stated: dict[Term, Interval] = {}
        for form, _ in constraints:
            if len(form.factors) == 1 and form.is_whole:
                ((atom, factor),) = form.factors.items()
                low, high = self._stated.get(atom, (-math.inf, math.inf))
                if factor > 0:
                    high = min(high, -form.constant // factor)
                else:
                    low = max(low, -(form.constant // factor))
                self._stated[atom] = low, high

    def of(self, term: Term) -> Interval:
        form = linear(term)
        low = high = form.constant
        for atom, factor in form.factors.items():
            ends = sorted([_times(factor, end) for end in self._of_atom(atom)])
            low, high = _plus(low, ends[0]), _plus(high, ends[1])
        return low, high

    def _of_atom(self, atom: Term) -> Interval:
        low, high = self._stated.get(atom, (-math.inf, math.inf))
        computed = self._computed(atom)
        least = LEAST.get(sort_name(atom.sort), -math.inf)
        low, high = max(low, computed[0], least), min(high, computed[1])
        return (low, high) if sort_name(atom.sort) == "Real" else (-_floor(-low), _floor(high))

    def _computed(self, term: Term) -> Interval:
        match term:
            case Literal(value):
                return value, value
            case Builtin("if", (_, then, otherwise)):
                (a, b), (c, d) = self.of(then), self.of(otherwise)
                return min(a, c), max(b, d)
            case Builtin("abs", (operand,)):
                a, b = self.of(operand)
                return max(a, -b, 0), max(-a, b)
            case Builtin("Int2Nat" | "Int2Pos" | "Nat2Pos", (operand,)):
                return self.of(operand)
            case Builtin("sqrt", (operand,)):
                a, b = (
                    end if _is_infinite(end) else math.isqrt(max(_floor(end), 0))
                    for end in self.of(operand)
                )
                return a, b
            case Builtin("floor" | "ceil" | "round", (operand,)):
                a, b = self.of(operand)
                return _floor(a), -_floor(-b)
            case Builtin("/", (left, right)):
                return _binary("*", self.of(left), _reciprocal(self.of(right)))
            case Builtin("*", (left, right)) if left == right:
                a, b = self._computed(Builtin("abs", (left,), left.sort))
                return _times(a, a), _times(b, b)
            case Builtin("*" | "min" | "max" | "div" | "mod" | "exp" as operator, (left, right)):
                return _binary(operator, self.of(left), self.of(right))
        return -math.inf, math.inf

    def are_contradictory(self) -> bool:
        """Eliminates one atom after the other, after Fourier and Motzkin. False if it gives up."""
        pending = [*self._constraints, *implied(self._constraints)]
        atoms = list(dict.fromkeys([atom for form, _ in pending for atom in form.factors]))
        for atom in atoms:
            for sign, end in zip((-1, 1), self._of_atom(atom), strict=True):
                if not _is_infinite(end):
                    form = Linear({atom: sign * end.denominator}, -sign * end.numerator)
                    pending.append(Constraint(form, False))
        while atoms:
            pending = _strongest(pending)
            self.work += len(pending)
            # With factors of 1, elimination loses nothing of what holds only for whole numbers.
            atom = min(atoms, key=lambda a: _largest_factor(a, pending))
            atoms.remove(atom)
            above = [c for c in pending if c.form.factors.get(atom, 0) > 0]
            below = [c for c in pending if c.form.factors.get(atom, 0) < 0]
            pending = [c for c in pending if atom not in c.form.factors]
            if len(pending) + len(above) * len(below) <= _MOST_CONSTRAINTS:
                pending += [_eliminate(atom, upper, lower) for upper in above for lower in below]
        return any(
            form.constant > 0 or (is_strict and form.constant == 0) for form, is_strict in pending
        )


def _largest_factor(atom: Term, constraints: Sequence[Constraint]) -> int:
    if sort_name(atom.sort) == "Real":
        return 0
    return max([abs(form.factors.get(atom, 0)) for form, _ in constraints], default=0)


def _strongest(constraints: Sequence[Constraint]) -> list[Constraint]:
    """One constraint per left side. For whole numbers, `2 * x <= 3` is `x <= 1`."""
    best: dict[frozenset[tuple[Term, int]], Constraint] = {}
    for form, is_strict in constraints:
        if form.factors and form.is_whole:
            common = math.gcd(*form.factors.values())
            factors = {atom: factor // common for atom, factor in form.factors.items()}
            form, is_strict = Linear(factors, -(-(form.constant + is_strict) // common)), False
        key = frozenset(form.factors.items())
        rival = best.get(key)
        if rival is None or (form.constant, is_strict) > (rival.form.constant, rival.is_strict):
            best[key] = Constraint(form, is_strict)
    return list(best.values())


def _eliminate(atom: Term, upper: Constraint, lower: Constraint) -> Constraint:
    form = upper.form.scaled(-lower.form.factors[atom]).plus(lower.form, upper.form.factors[atom])
    return Constraint(form, upper.is_strict or lower.is_strict)


def _reciprocal(interval: Interval) -> Interval:
    low, high = interval
    if _times(low, high) <= 0:
        return -math.inf, math.inf
    a, b = (0 if _is_infinite(end) else Fraction(1, end) for end in (high, low))
    return a, b


def _binary(operator: str, left: Interval, right: Interval) -> Interval:
    (a, b), (c, d) = left, right
    match operator:
        case "*":
            products = [_times(x, y) for x in left for y in right]
            return min(products), max(products)
        case "min":
            return min(a, c), min(b, d)
        case "max":
            return max(a, c), max(b, d)
        case "mod":
            return 0, _plus(d, -1)
        case "div":
            low, high = _binary("*", left, _reciprocal((max(c, 1), max(d, 1))))
            return _floor(low), _floor(high)
        case "exp" if a >= 1 and c >= 0:
            return a ** min(c, _LARGEST_EXPONENT), math.inf
        case "exp" if a >= 0 and b <= 1 and c >= 0:
            return 0, b ** min(c, _LARGEST_EXPONENT)
    return -math.inf, math.inf


def _is_infinite(end: Value) -> bool:
    return type(end) is float


def _floor(end: Value) -> Value:
    return end if _is_infinite(end) else math.floor(end)


def _plus(a: Value, b: Value) -> Value:
    """A huge whole number cannot be mixed with a float."""
    return a if _is_infinite(a) else b if _is_infinite(b) else a + b


def _times(a: Value, b: Value) -> Value:
    if a == 0 or b == 0:
        return 0
    if _is_infinite(a) or _is_infinite(b):
        return math.inf if (a > 0) == (b > 0) else -math.inf
    return a * b
