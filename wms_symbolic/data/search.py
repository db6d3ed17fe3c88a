"""The last resort for variables that the planner cannot bound.

It puts the actual values into the guard, which often reveals a bound. Otherwise it splits the
problem, breadth first, until each part is bounded or contradictory: on a disjunction, on a
variable's constructor, or on whether a number lies in a first stretch. Its effort is limited.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from wms_symbolic.data.building import (
    applied,
    element_sort,
    in_order,
    is_number,
    is_operation,
    number,
    operands,
    predicate,
    sort_name,
    spine,
)
from wms_symbolic.data.constants import constant
from wms_symbolic.data.facts import Fact, Splitter
from wms_symbolic.data.intervals import Intervals
from wms_symbolic.data.planner import Planner, part_of
from wms_symbolic.data.planning import Plan, Problem
from wms_symbolic.data.simplification import Known
from wms_symbolic.data.stuck import Cause, Residue, Stuck, demand
from wms_symbolic.data.unfolding import Unfolder
from wms_symbolic.data.values import Value
from wms_symbolic.errors import Position
from wms_symbolic.language.printing import sort_text
from wms_symbolic.language.terms import INT, Builtin, Symbol, Term, Variable
from wms_symbolic.language.traversal import conjunction, conjuncts, free_variables, negation

if TYPE_CHECKING:
    from wms_symbolic.data.evaluator import Evaluator

# Effort is counted in candidates tried, of which planning a part or unfolding a call costs several.
# Listing all solutions gets the most: it is what a model asks for, where a witness may not exist.
_FOR_ALL, _FOR_ONE, _FOR_A_GLANCE = 200_000, 30_000, 1500
_PART, _UNFOLDING = 40, 3

# Calls that may be unfolded in one part, which bounds the length of a list that is searched.
_FUEL = 20_000
_SHALLOW_FUEL = 50

# Stretches double. They stop early where a guard calls maps, whose cost may grow with the number.
_FIRST_STRETCH = 4
_LAST_COSTLY_STRETCH = 1024

_REMEMBERED = 1 << 12


class _Part(NamedTuple):
    """`results` give the needed variables in terms of this part's own.

    `depth` counts the splits on a constructor that led to it: its terms grow with each.
    """

    variables: tuple[Variable, ...]
    guard: Term
    results: tuple[Term, ...]
    stretch: int = _FIRST_STRETCH
    depth: int = 0


def glance(evaluator: Evaluator, variable: Variable, guard: Term, limit: float) -> list[Value]:
    """The values that satisfy a guard without other variables, if they are quick to list."""
    search = Search(evaluator, Problem((variable,), guard, (variable,)), _FOR_A_GLANCE, limit)
    return list(search.perform())


class Search:
    """`limit` is the most candidates that a part with bounds may take."""

    def __init__(
        self, evaluator: Evaluator, problem: Problem, effort: int = 0, limit: float = math.inf
    ) -> None:
        self._evaluator = evaluator
        self._problem = problem
        self._effort = effort or (_FOR_ALL if problem.needed else _FOR_ONE)
        self._limit = limit
        self.known = in_order(free_variables(problem.guard).difference(problem.variables))
        self._outcomes: dict[tuple[Value, ...], Value] = {}

    def perform(self, *known: Value) -> tuple[Value, ...]:
        """The operation of `@search`: the rows, or their values if one variable is needed."""
        rows = self.rows(*known)
        return tuple([row[0] for row in rows]) if len(self._problem.needed) == 1 else rows

    def rows(self, *known: Value) -> tuple[tuple[Value, ...], ...]:
        """The distinct solutions for these values of `self.known`."""
        if known not in self._outcomes:
            if len(self._outcomes) > _REMEMBERED:
                self._outcomes.clear()
            self._outcomes[known] = (self._filter or self._solve)(known)
        rows: tuple[tuple[Value, ...], ...] = demand(self._outcomes[known])
        return rows

    @cached_property
    def _filter(self) -> Callable[[Sequence[Value]], Value] | None:
        """Lists once what the conjuncts without known variables allow, and tests the others."""
        evaluator = self._evaluator
        variables, guard, needed = self._problem
        closed = self._closed(guard)
        others = [part for part in conjuncts(guard) if part not in closed]
        found = others and (self._candidates(closed, others) or self._candidates(closed))
        if not found:
            return None
        listed, candidates = found
        rest = [variable for variable in variables if variable not in listed]
        plan = evaluator.plan(rest, conjunction(others), needed)
        solve = evaluator.solver((*self.known, *listed), plan, needed)

        def filtered(known: Sequence[Value]) -> Value:
            try:
                return tuple({row: None for values in candidates for row in solve(*known, *values)})
            except Stuck:
                return self._solve(known)

        return filtered

    def _closed(self, guard: Term) -> list[Term]:
        return [part for part in conjuncts(guard) if free_variables(part).isdisjoint(self.known)]

    def _candidates(
        self, closed: Sequence[Term], calls: Sequence[Term] = ()
    ) -> tuple[tuple[Variable, ...], Value] | None:
        """The variables and rows that the closed conjuncts allow, with those inside `calls`."""
        evaluator, variables = self._evaluator, self._problem.variables
        unfolder = Unfolder(evaluator, set(variables), _SHALLOW_FUEL)
        implied = [part for call in calls for part in self._closed(unfolder.simplify(call, {}))]
        guard = conjunction([*closed, *implied])
        mentioned = free_variables(guard)
        listed = tuple([variable for variable in variables if variable in mentioned])
        if (calls and not implied) or not any(
            evaluator.sorts.constructors(v.sort) or sort_name(v.sort) == "List" for v in listed
        ):
            return None
        rows = Search(evaluator, Problem(listed, guard, listed), _FOR_ALL // 2)._solve(())
        return None if type(rows) is Residue else (listed, rows)

    def is_promising(self) -> bool:
        """Whether it is likely to end well: it needs one witness, or has a bound in sight."""
        variables, guard, needed = self._problem
        walked: set[Variable] = set()
        for part in operands(guard, "&&"):
            head, arguments = spine(part)
            lists = [a for a in arguments if sort_name(a.sort) == "List"]
            if type(head) is Symbol and any(free_variables(a).isdisjoint(variables) for a in lists):
                walked |= free_variables(part)
        if walked.issuperset(needed):
            return True
        if not free_variables(guard).issuperset(needed):
            return False
        return self._ends(_Part(variables, guard, needed), 3)

    def _ends(self, part: _Part, depth: int) -> bool:
        """Whether a few splits on constructors leave only parts with bounds."""
        rest = self._planned(part, 200)[1]
        if not rest.variables:
            return True
        variable = rest.variables[0]
        if not depth or not self._evaluator.sorts.constructors(variable.sort):
            return False
        return all(self._ends(p, depth - 1) for p in self._by_constructor(rest, variable))

    def _planned(self, part: _Part, fuel: int) -> tuple[Planner, _Part]:
        """The steps for a part, and what is left of it afterwards."""
        wanted = {variable for result in part.results for variable in free_variables(result)}
        needed = tuple([variable for variable in part.variables if variable in wanted])
        planner = Planner(self._evaluator, Problem(part.variables, part.guard, needed), fuel)
        results = part.results
        for variable, value in reversed(planner.assembly):
            results = tuple([self._evaluator.simplify(r, {variable: value}) for r in results])
        unknown = tuple(planner.unknown)
        return planner, part._replace(variables=unknown, guard=planner.remainder(), results=results)

    def _solve(self, known: Sequence[Value]) -> Value:
        """The rows, or a Residue."""
        evaluator = self._evaluator
        variables, guard, needed = self._problem
        given = {v: constant(value, v.sort) for v, value in zip(self.known, known, strict=True)}
        pending = deque([_Part(variables, evaluator.simplify(guard, given), needed)])
        rows: dict[tuple[Value, ...], None] = {}
        obstacle = None
        culprit = None
        effort = self._effort
        while pending and not (needed and obstacle):
            fuel = min(_FUEL, max(effort, 0) // _UNFOLDING)
            planner, rest = self._planned(pending.popleft(), fuel)
            effort -= (fuel - planner.fuel) * _UNFOLDING
            culprit = culprit or next(iter(rest.variables), None)
            effort -= _PART + rest.depth + (int(planner.cost) if culprit else 0)
            if effort < 0 or planner.cost > self._limit:
                return obstacle or self._unbounded(culprit or variables[0], len(rows))
            for scope, stuck in evaluator.interpreter.solutions(Plan(tuple(planner.steps), 0), {}):
                if stuck:
                    obstacle = obstacle or stuck
                elif not rest.variables:
                    if not needed:
                        return ((),)
                    row = [evaluator.interpreter.run(result, scope) for result in rest.results]
                    obstacle = obstacle or next((v for v in row if type(v) is Residue), None)
                    rows[tuple(row)] = None
                elif scope:
                    values = {v: constant(value, v.sort) for v, value in scope.items()}
                    pending.append(self._substituted(rest, rest.variables, values))
                    if len(pending) * _PART > self._effort and needed:
                        return self._unbounded(culprit or variables[0], len(rows))
                else:
                    for part in self._split(rest):
                        if part:
                            pending.append(part)
                        else:
                            obstacle = obstacle or self._unbounded(culprit or variables[0])
        return obstacle or tuple(rows)

    def _unbounded(self, variable: Variable, found: int = 0) -> Residue:
        name = variable.name.partition("@")[0]
        variable = next((v for v in self._problem.variables if v.name == name), variable)
        written, start = variable.at.source.text, variable.at.offset
        while name.endswith("'") and not written.startswith(name, start):
            name = name[:-1]  # a prime that was added to keep two variables apart
        name = _as_written(name, variable.at)
        message = f"{name} of sort {sort_text(variable.sort)} is unbounded"
        if found > 1:
            message += f": the search found {found:,} solutions, and no end to them"
        elif sort_name(variable.sort) == "->":
            message += ": the functions that satisfy a condition cannot be listed"
        if not self._problem.needed:
            message = f"cannot decide whether a value of {name} fits: {message}"
        example = f"{name} < 10" if is_number(variable.sort) else f"{name} in [...]"
        hint = f"bound it by a condition, such as {example}"
        return Residue(None, Cause(message, variable.at, hint, gave_up=True))

    def _substituted(self, part: _Part, variables: Sequence[Variable], values: Known) -> _Part:
        simplify = self._evaluator.simplify
        results = tuple([simplify(result, values) for result in part.results])
        guard = simplify(part.guard, values)
        return part._replace(variables=tuple(variables), guard=guard, results=results)

    def _split(self, part: _Part) -> Iterator[_Part | None]:
        """Smaller parts that cover this one. None stands for values that cannot be covered."""
        splitter = Splitter(self._evaluator, set(part.variables))
        facts = splitter.facts([part.guard])
        intervals = Intervals([constraint for fact in facts for constraint in fact.constraints])
        if intervals.are_contradictory():
            return
        mentioned = [v for v in part.variables if any(v in fact.free for fact in facts)]
        if not mentioned:
            yield None
            return
        # The variable goes to the back, so that each gets its turn.
        variable = mentioned[0]
        part = part._replace(variables=(*[v for v in part.variables if v != variable], variable))
        kind = sort_name(variable.sort)
        if kind == "List" or self._evaluator.sorts.constructors(variable.sort):
            yield from self._by_constructor(part, variable)
            return
        for fact in facts:
            if cases := _cases(splitter.alternatives(fact.term) or fact.term):
                others = [other.term for other in facts if other is not fact]
                yield from [part._replace(guard=conjunction([case, *others])) for case in cases]
                return
        if kind == "Real":
            yield from self._samples(part, variable)
        elif (self._problem.needed and _is_a_ray(part, facts)) or (
            part.stretch > _LAST_COSTLY_STRETCH
            and not self._evaluator.simplifier.is_total(part.guard)
        ):
            yield None
        elif is_number(variable.sort):
            yield from self._by_stretch(part, variable, *intervals.of(variable))
        else:
            yield None
            default = constant(self._evaluator.default(variable.sort), variable.sort)
            yield self._substituted(part, part.variables[:-1], {variable: default})

    def _samples(self, part: _Part, variable: Variable) -> Iterator[_Part | None]:
        """The reals cannot be listed, but a witness may be among the sixtieths."""
        yield None
        count = part_of(self._evaluator, variable, INT)
        sample = Builtin("/", (count, number(60)), variable.sort)
        yield self._substituted(part, (*part.variables[:-1], count), {variable: sample})

    def _by_stretch(
        self, part: _Part, variable: Variable, low: Value, high: Value
    ) -> Iterator[_Part]:
        if type(low) is int:
            first = predicate("<", variable, number(low + part.stretch))
        elif type(high) is int:
            first = predicate(">", variable, number(high - part.stretch))
        else:
            first = predicate(">=", variable, number(0))
        yield part._replace(guard=conjunction([first, part.guard]))
        guard = conjunction([negation(first), part.guard])
        yield part._replace(guard=guard, stretch=2 * part.stretch)

    def _by_constructor(self, part: _Part, variable: Variable) -> Iterator[_Part]:
        evaluator, sort = self._evaluator, variable.sort
        others = [v for v in part.variables if v != variable]
        part = part._replace(depth=part.depth + 1)
        if sort_name(sort) == "List":
            fields = [part_of(evaluator, variable, s) for s in (element_sort(sort), sort)]
            yield self._substituted(part, others, {variable: constant((), sort)})
            yield self._substituted(
                part, others + fields, {variable: Builtin("|>", tuple(fields), sort)}
            )
        for index, constructor in enumerate(evaluator.sorts.constructors(sort)):
            fields = [part_of(evaluator, variable, s) for s in evaluator.sorts.fields(sort, index)]
            value = evaluator.simplify(applied(constructor.symbol, fields))
            yield self._substituted(part, others + fields, {variable: value})


def _as_written(name: str, at: Position) -> str:
    """A variable's name without the primes that were added to tell it from another."""
    while name.endswith("'") and not at.source.text.startswith(name, at.offset):
        name = name[:-1]
    return name


def _is_a_ray(part: _Part, facts: Sequence[Fact]) -> bool:
    """Whether a result is a number with only constant bounds, which the planner found open."""
    variable = part.variables[-1]
    bounds = all(f.constraints and set(f.constraints[0].form.factors) == {variable} for f in facts)
    return bounds and variable in part.results


def _cases(term: Term) -> list[Term]:
    """Terms whose disjunction is this one; none if it holds no choice."""
    if is_operation(term, "||"):
        # The right operand may only have a value where the left one is false.
        left, right = term.arguments
        return [left, conjunction([negation(left), right])]
    if is_operation(term, "if"):
        condition, then, otherwise = term.arguments
        return [conjunction([condition, then]), conjunction([negation(condition), otherwise])]
    if is_operation(term, "!=") and is_number(term.arguments[0].sort):
        return [predicate(operator, *term.arguments) for operator in "<>"]
    return []
