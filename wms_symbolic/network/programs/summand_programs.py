"""Compiles what a summand computes when its port is given some arguments and asked for others.

Given `x`, the summand `sum x: Nat. (x < n) -> get(x) . P(n + x)` is in effect the function
`lambda n, x: [(n + x,)] if x < n else []`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple, TypeAlias

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.plans import Bind, Plan, Problem
from wms_symbolic.data.values.building import constant_value, predicate
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.sort_values import CARRIED
from wms_symbolic.data.values.stuck import fail
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import TRUE, Builtin, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import conjunction, conjuncts, free_variables, substitute
from wms_symbolic.network.parts import Agent, Port, Profile, Summand

Row: TypeAlias = tuple[Value, ...]


class Question(NamedTuple):
    """What is asked of a port, by the positions of its arguments.

    `fixed` arguments equal a constant, and `ties` each other. `borrowed` are conditions of its
    partners, over the variables that `stand_in` names and over `loans`, which are further inputs.
    `lent` are variables of its own that such conditions need, as further outputs. `compared`
    are loose arguments that will be told apart from others by hashing. `joined` are the indices of
    all outputs that will be compared so, which is only a guess for a term without a value.
    """

    port: Port
    fixed: tuple[tuple[int, Value], ...]
    ties: tuple[tuple[int, int], ...]
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    final: bool
    compared: tuple[int, ...]
    borrowed: tuple[Term, ...] = ()
    loans: tuple[Variable, ...] = ()
    lent: tuple[Variable, ...] = ()
    joined: tuple[int, ...] = ()


class Task(NamedTuple):
    """Given the parameters, give `results` for all `variables` that satisfy `guard`.

    The first `shown` results are arguments of actions, and the others go into the state.
    """

    parameters: tuple[Variable, ...]
    variables: tuple[Variable, ...]
    guard: Term
    results: tuple[Term, ...]
    shown: int


class Code:
    """The plan and the function for a task, made when first used and shared between programs."""

    def __init__(self, task: Task, evaluator: Evaluator) -> None:
        self._task = task
        self.evaluator = evaluator

    @cached_property
    def plan(self) -> Plan:
        _, variables, guard, results, _ = self._task
        return self.evaluator.plan(variables, guard, frozenset(self._needed), results)

    @cached_property
    def run(self) -> Callable[..., list[Row]]:
        parameters, variables, guard, results, _ = self._task
        solve = self.evaluator.solver
        if variables or guard != TRUE or not (copy := _copier(parameters, results)):
            return solve(parameters, self.plan, results, self._packs)
        stored = results[self._task.shown :]
        if not any(isinstance(result, Variable) for result in stored):
            return copy
        # What a partner sends may be a stuck term that a state cannot hold.
        checked = cache(lambda: solve(parameters, self.plan, results, self._packs))
        doubts = self.evaluator.doubts
        return lambda *arguments: (checked() if CARRIED in doubts else copy)(*arguments)

    @property
    def _packs(self) -> list[Callable[..., Value]]:
        carrier, shown = self.evaluator.carrier, self._task.shown
        return [carrier.shown] * shown + [carrier.stored] * (len(self._task.results) - shown)

    def salvage(self, *arguments: Value) -> list[tuple[Row, EvaluationError | None]]:
        try:
            solutions = self._solve(*arguments)
        except EvaluationError as error:
            return [(self._results(arguments, None)[0], _detached(error))]
        return [self._results(arguments, solution) for solution in solutions]

    @cached_property
    def _needed(self) -> tuple[Variable, ...]:
        if not self._task.variables:
            return ()
        used = frozenset[Variable]().union(*map(free_variables, self._task.results))
        return tuple(variable for variable in self._task.variables if variable in used)

    @cached_property
    def _solve(self) -> Callable[..., list[Row]]:
        packs = [self.evaluator.carrier.shown] * len(self._needed)
        return self.evaluator.solver(self._task.parameters, self.plan, self._needed, packs)

    @cached_property
    def _parts(self) -> list[tuple[Callable[..., Value], bool]]:
        """A function per result, and whether it takes a solution besides the parameters."""
        parts = []
        for result, pack in zip(self._task.results, self._packs, strict=True):
            solved = not free_variables(result).isdisjoint(self._needed)
            parameters = self._task.parameters + (self._needed if solved else ())
            parts.append((self.evaluator.compile(result, parameters, pack), solved))
        return parts

    def _results(self, arguments: Row, solution: Row | None) -> tuple[Row, EvaluationError | None]:
        row = []
        failure = None
        for function, solved in self._parts:
            value = None
            try:
                if not solved:
                    value = function(*arguments)
                elif solution is not None:
                    value = function(*arguments, *solution)
            except EvaluationError as error:
                value, failure = None, failure or _detached(error)
            row.append(value)
        return tuple(row), failure


@dataclass(eq=False, repr=False)
class Program:
    """One summand's answer to a question. The caller checks the control point.

    `reads` are the indices of the agent's variables that it mentions, and `inputs` stand for the
    input values. `plan` finds all the other variables of `outputs` and `updates`.
    """

    summand: Summand
    reads: tuple[int, ...]
    inputs: tuple[Variable, ...]
    outputs: tuple[Term, ...]
    updates: tuple[tuple[int, Term], ...]
    _fixed: Sequence[tuple[Variable, Value]]
    _code: Code
    _joined: tuple[int, ...]

    @property
    def cost(self) -> float:
        return self._code.plan.cost

    @property
    def fixing(self) -> list[Bind]:
        """The first steps of `plan`, for the arguments that equal a constant."""
        return [Bind(variable, Literal(value, variable.sort)) for variable, value in self._fixed]

    @property
    def problem(self) -> Problem | None:
        """What the other steps solve."""
        return self._code.plan.problem

    @cached_property
    def plan(self) -> Plan:
        plan, known = self._code.plan, self.fixing
        return Plan((*known, *plan.steps), plan.cost) if known else plan

    @cached_property
    def run(self) -> Callable[..., list[Row]]:
        """From the values of `reads` and the inputs, rows of the outputs and the updated values."""
        run = self._code.run
        if self._fixed:
            run = partial(run, *[value for _, value in self._fixed])
        return partial(self._run_for_join, run) if self._joined else run

    def _run_for_join(self, run: Callable[..., list[Row]], *arguments: Value) -> list[Row]:
        """Fails if hashing may tell a row from a partner's by mistake: the stepper must judge."""
        rows, evaluator = run(*arguments), self._code.evaluator
        if not rows or self._join_doubts.isdisjoint(evaluator.doubts):
            return rows
        joined = (row[index] for row in rows for index in self._joined)
        return rows if evaluator.comparison.are_canonical(joined) else fail()

    @cached_property
    def _join_doubts(self) -> frozenset[str]:
        doubts = self._code.evaluator.sorts.doubts
        return frozenset([CARRIED]).union(*[doubts(self.outputs[i].sort) for i in self._joined])

    def salvage(self, *arguments: Value) -> list[tuple[Row, EvaluationError | None]]:
        """The rows for arguments on which `run` raises, each with its error if it has one.

        A value that cannot be had is None. An error counts only if the partners accept its row.
        """
        return self._code.salvage(*[value for _, value in self._fixed], *arguments)


class Query:
    """A question to a port, with a program per summand. Only a final one gives the updates."""

    def __init__(self, question: Question, programs: tuple[Program, ...]) -> None:
        self.question = question
        self.port = question.port
        self.final = question.final
        self.programs = programs

    @cached_property
    def cost(self) -> float:
        """That of its dearest program. Planning stops at one without a bound."""
        if any(program.cost == math.inf for program in self.programs):
            return math.inf
        return max(program.cost for program in self.programs)


class QueryCompiler:
    """Makes each query once, and shares code between programs that differ only in constants."""

    def __init__(self, agents: Sequence[Agent], evaluator: Evaluator) -> None:
        self._agents = agents
        self._evaluator = evaluator
        self._queries: dict[Question, Query] = {}
        self._codes: dict[Task, Code] = {}

    def query(self, question: Question) -> Query:
        query = self._queries.get(question)
        if query is None:
            programs = tuple([self._program(s, question) for s in question.port.summands])
            query = self._queries[question] = Query(question, programs)
        return query

    def _program(self, summand: Summand, question: Question) -> Program:
        arguments, profile = summand.arguments(), question.port.profile
        conditions: list[Term] = []
        given = []
        for position in (*[position for position, _ in question.fixed], *question.inputs):
            argument = arguments[position]
            if isinstance(argument, Variable) and position in profile.sources[position]:
                given.append(argument)
            else:
                given.append(stand_in(position, profile))
                conditions.append(predicate("==", argument, given[-1]))
        conditions += [
            predicate("==", arguments[one], arguments[other]) for one, other in question.ties
        ]
        if question.borrowed:
            own = {stand_in(i, profile): argument for i, argument in enumerate(arguments)}
            conditions += [substitute(condition, own) for condition in question.borrowed]
            given += question.loans

        for position in question.compared:
            argument = arguments[position]
            arguments[position] = Builtin("@levelled", (argument,), argument.sort, argument.at)
        outputs = (*[arguments[position] for position in question.outputs], *question.lent)
        updates = summand.updates if question.final else ()
        results = (*outputs, *[term for _, term in updates])
        unknown = [variable for variable in summand.variables if variable not in given]
        guard = conjunction((summand.guard, *conditions)) if conditions else summand.guard
        mentioned = frozenset[Variable]().union(*map(free_variables, results))
        if not question.final:
            awaited = frozenset(unknown).intersection(arguments) - mentioned
            guard = _restricted(guard, mentioned, frozenset(unknown), awaited)
        mentioned |= free_variables(guard)
        if question.final:
            unasked = [a for i, a in enumerate(arguments) if i not in question.outputs]
            for check in self._checks(unasked, frozenset(unknown) - mentioned):
                results += (check,)
                mentioned |= free_variables(check)

        agent = self._agents[question.port.agent]
        reads = tuple(sorted([agent.indices[v] for v in mentioned if v in agent.indices]))
        fixed = [(given.pop(0), value) for _, value in question.fixed]
        parameters = (*[v for v, _ in fixed], *[agent.variables[i] for i in reads], *given)
        variables = tuple([v for v in unknown if v in mentioned])
        task = Task(parameters, variables, guard, results, len(outputs))
        code = self._codes.setdefault(task, Code(task, self._evaluator))
        return Program(summand, reads, tuple(given), outputs, updates, fixed, code, question.joined)

    def _checks(self, arguments: Sequence[Term], idle: frozenset[Variable]) -> list[Term]:
        """Further results that evaluate the arguments that nobody needs, but that may not end."""
        return [
            predicate("@evaluated", argument)
            for argument in arguments
            if type(argument) not in (Variable, Literal)
            and self._evaluator.termination.is_suspect(argument)
            and idle.isdisjoint(free_variables(argument))
        ]


def stand_in(position: int, profile: Profile) -> Variable:
    """A variable for the value of an argument, with a name that no model can have."""
    return Variable(f"@{position}", profile.sorts[position])


def _restricted(
    guard: Term,
    wanted: frozenset[Variable],
    unknown: frozenset[Variable],
    awaited: frozenset[Variable],
) -> Term:
    """The conjuncts whose unknown variables bear on wanted ones, and are not yet to be sent."""
    parts = [(part, free_variables(part) & unknown) for part in conjuncts(guard)]
    parts = [(part, own) for part, own in parts if own.isdisjoint(awaited)]
    connected = wanted & unknown
    while more := [own for _, own in parts if own & connected and own - connected]:
        connected = connected.union(*more)
    return conjunction(part for part, own in parts if own <= connected)


def _copier(
    parameters: tuple[Variable, ...], results: tuple[Term, ...]
) -> Callable[..., list[Row]] | None:
    """A function that needs no compiling, if each result is a parameter or a constant."""
    constants: list[Value] = []
    sources = []
    for result in results:
        if isinstance(result, Variable):
            sources.append(parameters.index(result))
        elif (value := constant_value(result)) is not None:
            sources.append(len(parameters) + len(constants))
            constants.append(value)
        else:
            return None

    def copy(*arguments: Value) -> list[Row]:
        values = (*arguments, *constants)
        return [tuple([values[source] for source in sources])]

    return copy


def _detached(error: EvaluationError) -> EvaluationError:
    """An error that is kept must not hold the frames of its callers, and a state space in them."""
    error.__context__ = None
    return error.with_traceback(None)
