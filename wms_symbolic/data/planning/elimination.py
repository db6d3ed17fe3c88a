"""Removes a variable from an `exists`, without knowing the values of the other variables.

    exists y: Nat. y + 1 == x           x - 1 >= 0
    exists y: Int. x < y && y < z       x + 2 <= z
    exists y: Int. x == 2 * y           x mod 2 == 0

This is what decides a `forall` over an infinite sort that has an `exists` inside.
"""

import math
from collections.abc import Sequence

from wms_symbolic.data.planning.facts import Normaliser, is_known
from wms_symbolic.data.planning.linear_forms import Constraint, Linear, constraints, linear
from wms_symbolic.data.planning.number_bounds import whole_bound
from wms_symbolic.data.rewriting.simplification import Simplifier
from wms_symbolic.data.values.building import (
    LEAST,
    disjunction,
    is_number,
    is_operation,
    number,
    predicate,
    sort_name,
)
from wms_symbolic.language.trees.deep_equality import some
from wms_symbolic.language.trees.terms import BOOL, Binder, Builtin, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import (
    children,
    conjunction,
    free_variables,
    negation,
    substitute,
)

# No step writes out more cases than this.
_MOST_CASES = 64


class Elimination:
    """Of `exists variables. body`."""

    def __init__(self, simplifier: Simplifier, variables: Sequence[Variable], body: Term) -> None:
        self._sorts = simplifier.sorts
        self._is_total = simplifier.is_total
        self._variables = tuple(variables)
        self._bound = set(variables)
        self._normaliser = Normaliser(simplifier, self._bound)
        self._facts = self._normaliser.facts([body])

    def step(self) -> Term | None:
        """An equal term with simpler quantifiers, which is still to be simplified."""
        outside = [fact for fact in self._facts if self._bound.isdisjoint(fact.free)]
        if outside or not self._facts:
            inside = [fact.term for fact in self._facts if fact not in outside]
            return conjunction([*[fact.term for fact in outside], self._exists(inside)])
        for rule in (self._by_equation, self._by_order, self._by_difference, self._by_constructor):
            for variable in self._variables:
                if result := rule(variable):
                    return result
        return self._by_cases()

    def _exists(self, parts: Sequence[Term], *more: Variable) -> Term:
        return Binder("exists", (*self._variables, *more), conjunction(parts), BOOL)

    def _mentioning(self, variable: Variable) -> tuple[list[Term], list[Term]]:
        """The conjuncts with the variable, and those without."""
        own = [fact.term for fact in self._facts if variable in fact.free]
        return own, [fact.term for fact in self._facts if variable not in fact.free]

    def _by_equation(self, variable: Variable) -> Term | None:
        for fact in self._facts:
            value, condition = fact.solved(variable) or (None, None)
            # The value moves to the front, so it must not rely on the conjuncts before it.
            if value and condition and (is_known(value, self._bound) or self._is_total(value)):
                others = [other.term for other in self._facts if other is not fact]
                return self._exists([condition, substitute(conjunction(others), {variable: value})])
        return None

    def _by_order(self, variable: Variable) -> Term | None:
        """For a number that is only compared, or has its remainder tested."""
        own, others = self._mentioning(variable)
        if not own or not is_number(variable.sort):
            return None
        least = LEAST.get(sort_name(variable.sort))
        if least is not None:
            own = [predicate(">=", variable, number(least)), *own]
        limits: list[Constraint] = []
        holes: list[Constraint] = []
        periodic = []
        for term in own:
            is_hole = is_operation(term, "!=")
            found = constraints(negation(term) if is_hole else term)
            if len(found) == 1 + is_hole and found[0].form.is_linear_in(variable):
                (holes if is_hole else limits).append(found[0])
            else:
                periodic.append(term)
        period = _period(variable, conjunction(periodic))
        lower = [limit for limit in limits if limit.form.factors[variable] < 0]
        upper = [limit for limit in limits if limit.form.factors[variable] > 0]
        count = period * len(lower) * (len(holes) + 1 if periodic or holes else len(upper))
        if not period or max(period, count) > _MOST_CASES:
            return None
        if not lower or not upper:
            valued = self._valued([form for form, _ in (*limits, *holes)])
            cases = _instances(variable, periodic, [number(n) for n in range(period)])
            return self._exists([*others, *valued, cases])
        if not holes and not periodic:
            return self._exists([*others, *[_room(variable, a, b) for a in lower for b in upper]])
        if sort_name(variable.sort) == "Real":
            return None
        # The least solution is not far from the greatest lower bound.
        starts = [_end(variable, limit) for limit in lower]
        near = [s.shifted(n).term() for s in starts for n in range(period * (len(holes) + 1))]
        return self._exists([*others, _instances(variable, own, near)])

    def _valued(self, forms: Sequence[Linear]) -> list[Term]:
        """Tests that hold, but only if the atoms have values."""
        atoms = dict.fromkeys([atom for form in forms for atom in form.factors])
        partial = [atom for atom in atoms if not self._is_total(atom)]
        return [predicate("<", atom, linear(atom).shifted(1).term()) for atom in partial]

    def _by_difference(self, variable: Variable) -> Term | None:
        """An infinite sort has a value that differs from any few."""
        own, others = self._mentioning(variable)
        sorts = self._sorts
        if not own or sorts.size(variable.sort) is not None or sorts.doubts(variable.sort):
            return None
        for term in own:
            if not (is_operation(term, "!=") and self._is_total(term)) or [
                side for side in term.arguments if variable in free_variables(side)
            ] != [variable]:
                return None
        return self._exists(others)

    def _by_constructor(self, variable: Variable) -> Term | None:
        """For a struct of which the body asks the constructor or a field."""
        terms = [fact.term for fact in self._facts]
        count = len(self._sorts.constructors(variable.sort))
        if count > _MOST_CASES or not any(_opens(variable, term) for term in terms):
            return None
        cases = []
        for fields, value in [self._sorts.instance(variable, index) for index in range(count)]:
            cases.append(self._exists([substitute(t, {variable: value}) for t in terms], *fields))
        return disjunction(cases)

    def _by_cases(self) -> Term | None:
        for place, fact in enumerate(self._facts):
            if cases := self._normaliser.cases(fact.term):
                terms = [other.term for other in self._facts]
                before, after = terms[:place], terms[place + 1 :]
                return disjunction([self._exists([*before, case, *after]) for case in cases])
        return None


def _period(variable: Variable, term: Term) -> int:
    """After how many values of the variable the term repeats itself; 0 if that is not known."""
    if variable not in free_variables(term):
        return 1
    match term:
        case Builtin("mod", (dividend, Literal(int(divisor)))):
            form = linear(dividend)
            return divisor if form.is_whole and form.is_linear_in(variable) else 0
        case Builtin(_, arguments):
            return math.lcm(*[_period(variable, argument) for argument in arguments])
    return 0


def _instances(variable: Variable, terms: Sequence[Term], values: Sequence[Term]) -> Term:
    return disjunction([substitute(conjunction(terms), {variable: value}) for value in values])


def _end(variable: Variable, limit: Constraint) -> Linear:
    return whole_bound(limit.form.factors[variable], limit.form.without(variable), limit.is_strict)


def _room(variable: Variable, lower: Constraint, upper: Constraint) -> Term:
    """Whether the variable has a value between two bounds."""
    below, above = -lower.form.factors[variable], upper.form.factors[variable]
    is_exact = 1 in (below, above) and lower.form.is_whole and upper.form.is_whole
    if sort_name(variable.sort) == "Real" or is_exact:
        least = lower.form.without(variable).scaled(above).term()
        most = upper.form.without(variable).scaled(-below).term()
        return predicate("<" if lower.is_strict or upper.is_strict else "<=", least, most)
    return predicate("<=", _end(variable, lower).term(), _end(variable, upper).term())


def _opens(variable: Variable, term: Term) -> bool:
    if type(term) is Builtin and term.operator in ("@is", "@field"):
        return term.arguments[0] == variable or _opens(variable, term.arguments[0])
    return some(lambda child: _opens(variable, child), children(term))
