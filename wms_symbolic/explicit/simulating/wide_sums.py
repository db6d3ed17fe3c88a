"""Takes single solutions from a summand whose sum has too many to list.

    sum n: Nat. (n < 1000000000) -> put(n) . P      first: 0, 1, 2, ...      drawn: 844421851

It follows the summand's plan step by step, so it can stop or jump where compiled loops cannot.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from math import inf
from random import Random
from typing import TypeAlias

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.plans import Bind, Each, Plan, Test
from wms_symbolic.data.values.building import is_operation, number, predicate, sort_name
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.sort_values import OPAQUE
from wms_symbolic.errors import EvaluationError
from wms_symbolic.explicit.firing import Outcomes
from wms_symbolic.language.trees.terms import Term, Variable
from wms_symbolic.language.trees.traversal import conjunction
from wms_symbolic.network.parts import Agent
from wms_symbolic.network.programs.summand_programs import Program, Row

MOST_STEPS = 100_000  # that one rule may have in a state and still be listed, in under a second
_DRAWS = 12  # candidates that are tried at random, before the sum is listed instead
_REACHES = 9, 999, 10**6, 10**12  # how far from 0 the values of an open input are looked for

# From a loop's position in the plan, its candidates and their number, those to go on with.
_Pick: TypeAlias = Callable[[int, Sequence[Value], int], Iterable[Value]]


class WideSum:
    """Each method takes the program's arguments. A candidate without a value is passed over."""

    def __init__(self, evaluator: Evaluator, agent: Agent, program: Program, plan: Plan) -> None:
        self._evaluator, self._agent, self._program, self._plan = evaluator, agent, program, plan
        self._known = [*[agent.variables[index] for index in program.reads], *program.inputs]
        self._functions: list[Callable[..., Value]] = []
        for step in plan.steps:
            is_range = type(step) is Each and is_operation(step.term, "@range")
            self._functions.append(self._range(step.term) if is_range else self._compile(step.term))
            self._known += [] if isinstance(step, Test) else [step.variable]
        self._loops = [at for at, step in enumerate(plan.steps) if type(step) is Each]

    def candidates(self, arguments: Row) -> float:
        """How many its loops have in all; infinity if the outer ones alone have too many."""
        total, left = 0, MOST_STEPS

        def pick(at: int, values: Sequence[Value], size: int) -> Iterable[Value]:
            nonlocal total, left
            total += size
            left -= 0 if at == self._loops[-1] else size
            return () if at == self._loops[-1] or left < 0 else values

        for _ in self._solutions(0, arguments, pick):
            pass
        return inf if left < 0 else total

    def first(self, arguments: Row, candidates: int = MOST_STEPS, most: int = 5) -> Outcomes:
        """At `most` so many solutions, from among so many of the first `candidates`."""
        budget = iter(range(candidates))

        def pick(_: int, values: Sequence[Value], __: int) -> Iterable[Value]:
            return (value for value, _ in zip(values, budget, strict=False))

        return [*map(self._outcome, islice(self._solutions(0, arguments, pick), most))]

    def drawn(self, arguments: Row, chance: Random, most: float) -> Outcomes:
        """One solution, if a few random candidates have one and it is of at `most` so many."""
        total = 1

        def pick(_: int, values: Sequence[Value], size: int) -> Iterable[Value]:
            nonlocal total
            total *= size
            return [values[chance.randrange(size)]] if 0 < total <= most else ()

        for _ in range(_DRAWS):
            total = 1
            for solution in self._solutions(0, arguments, pick):
                return [self._outcome(solution)]
            if total == 1:
                break  # nothing was left to chance
        return []

    def _solutions(self, start: int, known: Row, pick: _Pick) -> Iterator[Row]:
        steps = self._plan.steps
        for at in range(start, len(steps)):
            try:
                value = self._functions[at](*known)
            except EvaluationError:
                return
            if type(steps[at]) is Bind:
                known += (value,)
            elif type(steps[at]) is Each:
                size = max(value.stop - value.start, 0) if type(value) is range else len(value)
                for candidate in pick(at, value, size):
                    yield from self._solutions(at + 1, (*known, candidate), pick)
                return
            elif not value:
                return
        yield known

    def _outcome(self, solution: Row) -> tuple[Row, EvaluationError | None]:
        row, failure = [], None
        for function in self._results:
            try:
                row.append(function(*solution))
            except EvaluationError as error:
                row.append(None)
                failure = failure or error
        return tuple(row), failure

    @cached_property
    def _results(self) -> list[Callable[..., Value]]:
        carrier, program = self._evaluator.carrier, self._program
        shown = [self._compile(term, carrier.shown) for term in program.outputs]
        return shown + [self._compile(term, carrier.stored) for _, term in program.updates]

    def _compile(
        self, term: Term, pack: Callable[..., Value] | None = None
    ) -> Callable[..., Value]:
        return self._evaluator.compile(term, tuple(self._known), pack)

    def _range(self, term: Term) -> Callable[..., Value]:
        assert is_operation(term, "@range")
        start, stop = map(self._compile, term.arguments)
        return lambda *known: range(start(*known), stop(*known))


def is_searched(plan: Plan) -> bool:
    """Whether the plan has found no bound for some variable."""
    return any(is_operation(step.term, "@search") for step in plan.steps)


def is_told(evaluator: Evaluator, program: Program) -> bool:
    """Whether the arguments of its actions tell the values of its sum, but for a few choices."""
    if (problem := program.problem) is None:
        return True
    given = [Variable(f"@{at}", term.sort) for at, term in enumerate(program.outputs)]
    equal = map(partial(predicate, "=="), program.outputs, given)
    plan = evaluator.plan(problem.variables, conjunction([problem.guard, *equal]), problem.needed)
    return plan.cost <= MOST_STEPS and not plan.is_varying


def narrowed(evaluator: Evaluator, agent: Agent, program: Program) -> list[WideSum]:
    """Ever wider parts of a sum without a bound: whole numbers near 0, and one of anything else."""
    fixed, problem = program.fixing, program.problem
    assert problem is not None

    def bounds(variable: Variable, reach: int) -> list[Term]:
        if sort_name(variable.sort) in ("Pos", "Nat", "Int"):
            low, high = number(-reach), number(reach)
            return [predicate("<=", low, variable), predicate("<=", variable, high)]
        if evaluator.sorts.has_at_most(variable.sort, MOST_STEPS):
            return []
        if OPAQUE in evaluator.sorts.doubts(variable.sort):  # a trace might not name its value
            return []
        return [predicate("==", variable, evaluator.sorts.default_term(variable.sort))]

    sums = []
    for reach in _REACHES:
        added = [bound for variable in problem.variables for bound in bounds(variable, reach)]
        guard = conjunction([problem.guard, *added])
        plan = evaluator.plan(problem.variables, guard, problem.needed)
        if not is_searched(plan):
            sums.append(WideSum(evaluator, agent, program, Plan((*fixed, *plan.steps), plan.cost)))
    return sums
