"""Splits a part of a search that has no bound into smaller ones.

It splits on a disjunction, on a variable's constructor, or on whether a number lies in a first
stretch: `x * x < 50` over `Nat` becomes `x < 4 && x * x < 50` and `x >= 4 && x * x < 50`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wms_symbolic.data.planning.facts import Fact, Normaliser
from wms_symbolic.data.rewriting.simplification import Known, Simplifier
from wms_symbolic.data.solving.intervals import Intervals
from wms_symbolic.data.values.building import is_number, number, predicate, sort_name
from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import INT, Builtin, Container, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import conjunction, negation
from wms_symbolic.language.trees.upcasts import element_of

# Stretches double. They stop early where a guard calls maps, whose cost may grow with the number.
_FIRST_STRETCH = 4
_LAST_COSTLY_STRETCH = 1024

# The effort of deriving one constraint from others.
_CONSTRAINT = 2


class Part(NamedTuple):
    """`results` give the needed variables in terms of this part's own."""

    variables: tuple[Variable, ...]
    guard: Term
    results: tuple[Term, ...]
    stretch: int = _FIRST_STRETCH


class Splitting:
    def __init__(self, simplifier: Simplifier) -> None:
        self._simplifier = simplifier
        self._sorts = simplifier.sorts

    def substituted(self, part: Part, variables: Sequence[Variable], values: Known) -> Part:
        simplify = self._simplifier.simplify
        results = tuple([simplify(result, values) for result in part.results])
        guard = simplify(part.guard, values)
        return part._replace(variables=tuple(variables), guard=guard, results=results)

    def split(self, part: Part) -> Iterator[Part | None]:
        """Smaller parts that cover this one. None stands for values that cannot be covered."""
        normaliser = Normaliser(self._simplifier, set(part.variables))
        facts = normaliser.facts([part.guard])
        intervals = Intervals([constraint for fact in facts for constraint in fact.constraints])
        is_empty = intervals.are_contradictory()
        self._simplifier.interpreter.effort.spend(intervals.work * _CONSTRAINT)
        if is_empty:
            return
        mentioned = [v for v in part.variables if any(v in fact.free for fact in facts)]
        if not mentioned:
            yield None
            return
        # The variable goes to the back, so that each gets its turn.
        variable = mentioned[0]
        part = part._replace(variables=(*[v for v in part.variables if v != variable], variable))
        kind = sort_name(variable.sort)
        if kind == "List" or self._sorts.constructors(variable.sort):
            yield from self.by_constructor(part, variable)
            return
        for fact in facts:
            if cases := normaliser.cases(fact.term):
                others = [other.term for other in facts if other is not fact]
                yield from [part._replace(guard=conjunction([case, *others])) for case in cases]
                return
        if kind == "Real":
            yield from self._samples(part, variable)
        elif _is_a_ray(part, facts) or (
            part.stretch > _LAST_COSTLY_STRETCH and not self._simplifier.is_total(part.guard)
        ):
            yield None
        elif is_number(variable.sort):
            yield from self._by_stretch(part, facts, *intervals.of(variable))
        else:
            yield None
            yield from self._small_values(part, variable)

    def _samples(self, part: Part, variable: Variable) -> Iterator[Part | None]:
        """The reals cannot be listed, but a witness may be among the sixtieths."""
        yield None
        count = self._sorts.fresh(variable, INT)
        sample = Builtin("/", (count, number(60)), variable.sort)
        yield self.substituted(part, (*part.variables[:-1], count), {variable: sample})

    def _small_values(self, part: Part, variable: Variable) -> Iterator[Part]:
        """A witness may be the default value, or a set or bag with a few elements more."""
        sort, others = variable.sort, part.variables[:-1]
        yield self.substituted(part, others, {variable: self._sorts.default_term(sort)})
        if type(sort) is Container and part.stretch <= _LAST_COSTLY_STRETCH:
            element, rest = (self._sorts.fresh(variable, s) for s in (sort.element, sort))
            if sort.kind in ("Set", "FSet"):
                first = Builtin("set", (element,), sort)
            else:
                first = Builtin("bag", (element, number(1)), sort)
            grown = {variable: Builtin("+", (first, rest), sort)}
            part = part._replace(stretch=2 * part.stretch)
            yield self.substituted(part, (rest, *others, element), grown)

    def _by_stretch(
        self, part: Part, facts: Sequence[Fact], low: Value, high: Value
    ) -> Iterator[Part]:
        variable = part.variables[-1]
        if type(low) is int:
            first, side = predicate("<", variable, number(low + part.stretch)), -1
        elif type(high) is int:
            first, side = predicate(">", variable, number(high - part.stretch)), 1
        else:
            first, side = predicate(">=", variable, number(0)), 0
        yield part._replace(guard=conjunction([first, part.guard]))
        # The new bound replaces the one at the start of the stretch.
        kept = [fact.term for fact in facts if not side or _factor(fact, variable) * side <= 0]
        yield part._replace(guard=conjunction([negation(first), *kept]), stretch=2 * part.stretch)

    def by_constructor(self, part: Part, variable: Variable) -> Iterator[Part]:
        sorts, sort, simplify = self._sorts, variable.sort, self._simplifier.simplify
        forms = [sorts.instance(variable, n) for n in range(len(sorts.constructors(sort)))]
        if sort_name(sort) == "List":
            fields = [sorts.fresh(variable, element_of(sort)), sorts.fresh(variable, sort)]
            forms = [([], Literal((), sort)), (fields, Builtin("|>", tuple(fields), sort))]
        others = [v for v in part.variables if v != variable]
        for fields, value in forms:
            yield self.substituted(part, others + fields, {variable: simplify(value)})


def _factor(fact: Fact, variable: Variable) -> int:
    """The variable's factor if the fact is a constant bound on it, and otherwise 0."""
    if len(fact.constraints) != 1 or set(fact.constraints[0].form.factors) != {variable}:
        return 0
    return int(fact.constraints[0].form.factors[variable])


def _is_a_ray(part: Part, facts: Sequence[Fact]) -> bool:
    """Whether a result is a number with only constant bounds, which the planner found open."""
    variable = part.variables[-1]
    return variable in part.results and all(_factor(fact, variable) for fact in facts)
