"""Finds bounds on a whole number, as terms over the known variables.

From `x < y && y < n`, where only `n` is known, a natural `x` lies in `range(0, n - 1)`.
"""

from collections.abc import Sequence, Set
from functools import reduce
from typing import NamedTuple

from wms_symbolic.data.planning.facts import Fact, is_known
from wms_symbolic.data.planning.linear_forms import ZERO, Constraint, Linear, implied, linear
from wms_symbolic.data.values.building import LEAST, is_number, number, sort_name
from wms_symbolic.language.trees.terms import INT, REAL, Builtin, Term, Variable

LOWER, UPPER = -1, 1

# The guess for a range whose ends are only known later.
_TYPICAL = 10


class Range(NamedTuple):
    """From `start` up to but not including `stop`. It enforces the facts in `used`."""

    start: Term
    stop: Term
    size: int
    used: tuple[Fact, ...]


class _Row(NamedTuple):
    """A constraint, with the factors of its atoms that have unknowns apart from the rest.

    It comes from no fact if it merely says what an atom means.
    """

    fact: Fact | None
    unknown: dict[Term, int]
    known: Linear
    is_strict: bool


class Bounds:
    """Propagates the linear constraints among some facts."""

    def __init__(self, facts: Sequence[Fact], unknown: Set[Variable]) -> None:
        self._unknown = unknown
        self._rows: dict[Term, list[_Row]] = {}
        self._derived: dict[tuple[Term, int], Linear | None] = {}
        stated = [(f, c) for f in facts if not unknown.isdisjoint(f.free) for c in f.constraints]
        for fact, constraint in stated:
            self._add(fact, constraint)
        for constraint in implied([constraint for _, constraint in stated]):
            self._add(None, constraint)

    def _add(self, fact: Fact | None, constraint: Constraint) -> None:
        form = constraint.form
        unknown = {a: f for a, f in form.factors.items() if not is_known(a, self._unknown)}
        known = Linear({a: f for a, f in form.factors.items() if a not in unknown}, form.constant)
        for atom in unknown:
            self._rows.setdefault(atom, []).append(_Row(fact, unknown, known, constraint.is_strict))

    def range(self, atom: Term) -> Range | None:
        if not is_number(atom.sort) or sort_name(atom.sort) == "Real" or atom not in self._rows:
            return None
        lower, upper = self._side(atom, LOWER), self._side(atom, UPPER)
        if not lower or not upper:
            return None
        fixed = [[b.constant for b in side if not b.factors] for side in (lower, upper)]
        size = max(0, min(fixed[1]) - max(fixed[0]) + 1) if all(fixed) else _TYPICAL
        if any(bound.factors for bound in (*lower, *upper)):
            size = min(size, _TYPICAL)
        start, stop = _tightest(lower, LOWER), _tightest([b.shifted(1) for b in upper], UPPER)
        used = tuple([row.fact for row in self._rows[atom] if row.fact and len(row.unknown) == 1])
        return Range(start.term(), stop.term(), size, used)

    def limit(self, atom: Term, side: int) -> Term | None:
        """The least or greatest value of a whole number, if the facts give one."""
        found = self._side(atom, side)
        return _tightest(found, side).term() if found else None

    def _side(self, atom: Term, side: int) -> list[Linear]:
        return self._all(atom, side, False) or self._all(atom, side, True)

    def company(self, atom: Term) -> int:
        """The fewest other unknowns in an equation with it, which then fixes one of them."""
        rows = [r for r in self._rows.get(atom, ()) if r.fact and len(r.fact.constraints) == 2]
        return min([len(row.unknown) - 1 for row in rows], default=0)

    def _all(self, atom: Term, side: int, deep: bool) -> list[Linear]:
        """The bounds from each constraint, in which other unknowns count as their own bounds."""
        found = self._of_sort(atom, side)
        for row in self._rows.get(atom, ()):
            if row.unknown[atom] * side > 0:
                rest = row.known
                for other, factor in row.unknown.items():
                    if other != atom:
                        bound = self._one(other, LOWER if factor > 0 else UPPER, deep)
                        if bound is None:
                            break
                        rest = rest.plus(bound, factor)
                else:
                    found.append(whole_bound(row.unknown[atom], rest, row.is_strict))
        return found

    def _one(self, atom: Term, side: int, deep: bool) -> Linear | None:
        if sort_name(atom.sort) == "Real":
            return None
        found = self._of_sort(atom, side) + [
            whole_bound(row.unknown[atom], row.known, row.is_strict)
            for row in self._rows[atom]
            if len(row.unknown) == 1 and row.unknown[atom] * side > 0
        ]
        if found or not deep:
            return _tightest(found, side) if found else None
        if (atom, side) not in self._derived:
            self._derived[atom, side] = None  # a cycle gives no bound
            self._derived[atom, side] = next(iter(self._all(atom, side, True)), None)
        return self._derived[atom, side]

    def _of_sort(self, atom: Term, side: int) -> list[Linear]:
        least = LEAST.get(sort_name(atom.sort))
        return [ZERO.shifted(least)] if side == LOWER and least is not None else []


def whole_bound(factor: int, rest: Linear, is_strict: bool) -> Linear:
    """The whole bound on `x` in `factor * x + rest <= 0`: an upper one if `factor` is positive."""
    size = abs(factor)
    room = rest.scaled(-1)
    if not room.is_whole:
        quotient = Builtin("/", (room.term(), number(size)), REAL)
        room = linear(Builtin("ceil" if is_strict else "floor", (quotient,), INT)).shifted(
            -is_strict
        )
    elif size > 1 and room.factors:
        room = linear(Builtin("div", (room.term(), number(size)), INT))
    elif size > 1:
        room = ZERO.shifted(room.constant // size)
    return room if factor > 0 else room.scaled(-1)


def _tightest(bounds: Sequence[Linear], side: int) -> Linear:
    operator, pick = ("min", min) if side == UPPER else ("max", max)
    fixed = [bound.constant for bound in bounds if not bound.factors]
    kept = [bound for bound in bounds if bound.factors]
    if fixed:
        kept.append(ZERO.shifted(pick(fixed)))
    if len(kept) == 1:
        return kept[0]
    return linear(reduce(lambda a, b: Builtin(operator, (a, b), INT), [b.term() for b in kept]))
