"""Evaluation that carries stuck terms along, as mCRL2's rewriter does.

It answers one-off questions, for which compiling would cost more, and takes over wherever compiled
code meets a stuck term. A result is a value or a Residue.
"""

from collections.abc import Iterator, Sequence
from typing import Protocol

from wms_symbolic.caches import Cache
from wms_symbolic.data.effort import MOST_DEFEATS, Effort
from wms_symbolic.data.operations.catalogue import Operations
from wms_symbolic.data.operations.term_evaluator import Operation
from wms_symbolic.data.plans import Bind, Plan, Problem, Step, Test
from wms_symbolic.data.rewriting.residues import Residues, identical, placed
from wms_symbolic.data.rewriting.routines import Routine, Routines
from wms_symbolic.data.rewriting.termination import Termination
from wms_symbolic.data.three_valued import DECISIVE, witness
from wms_symbolic.data.values.building import extended, is_operation, sort_name
from wms_symbolic.data.values.representation import Environment, Value
from wms_symbolic.data.values.stuck import FAULTS, Residue, Stuck, assembled, demand
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import (
    Apply,
    Binder,
    Builtin,
    Literal,
    Symbol,
    Term,
    Variable,
    Where,
)
from wms_symbolic.language.trees.traversal import spine

_LAZY = frozenset(("if", *DECISIVE))

# Behind a stuck condition, a recursion that the condition guards never ends. So the search for
# an operand that makes the condition irrelevant stops after this many calls.
_SPECULATIVE_CALLS = 2000

# Calls with a stuck argument may be nested this deeply.
_DEEPEST = 10_000

_ROUNDS_PER_TERM = 16  # of a compiled loop, that take as long as interpreting an operation


class _Delegate(Protocol):
    """What the interpreter leaves to compiled code and to searches."""

    def compiled(self, routine: Routine) -> Operation: ...
    def search(self, problem: Problem, environment: Environment) -> Sequence[Sequence[Value]]: ...


class Interpreter:
    def __init__(self, operations: Operations, delegate: _Delegate) -> None:
        self.operations = operations
        self.sorts = operations.evaluator.sorts
        self.residues = Residues(operations, self.run)
        self.routines = Routines(operations, self.residues)
        self.effort = Effort()
        self.termination = Termination(self.sorts.equations, self.effort)
        self._delegate = delegate
        self._constants: dict[Symbol, Value] = {}
        self._recovered: Cache[tuple[Routine, tuple[Value, ...]], Value] = Cache(1 << 10)
        self._plans: Cache[int, tuple[Binder, Plan]] = Cache(1 << 10)
        self._defining: frozenset[Symbol] = frozenset()
        self._depth = 0
        self._speculative_calls: int | None = None

    def value(self, term: Term) -> Value:
        """Of a closed term. Raises Stuck rather than give a residue."""
        return demand(self.run(term, {}))

    def run(self, term: Term, environment: Environment) -> Value:
        if type(term) is Literal:
            return term.value
        if type(term) is Variable:
            return environment[term]
        self.effort.rounds += _ROUNDS_PER_TERM
        if type(term) is Builtin:
            if term.operator in _LAZY:
                return self._lazy(term, environment)
            return self.apply(term, [self.run(a, environment) for a in term.arguments])
        if type(term) is Apply:
            return self._application(term, environment)
        if type(term) is Where:
            values = [self.run(value, environment) for value in term.values]
            return self.run(term.body, extended(environment, term.variables, values))
        if type(term) is Binder:
            return self._binder(term, environment)
        assert isinstance(term, Symbol)
        return self._constant(term)

    def _lazy(self, term: Builtin, environment: Environment) -> Value:
        operator, arguments = term.operator, term.arguments
        first = self.run(arguments[0], environment)
        if type(first) is not Residue:
            if operator == "if":
                return self.run(arguments[1 if first else 2], environment)
            if first == (operator == "||"):
                return DECISIVE[operator]
            return self.run(arguments[1], environment)
        others = self._speculate(arguments[1:], environment)
        if not others:
            return Residue(None, first.cause)
        if operator == "if":
            if identical(*others):
                return others[0]
        elif type(others[0]) is bool:
            if others[0] is DECISIVE[operator]:
                return others[0]
            if operator != "=>":
                return first
        return self.residues.blocked(term, [first, *others])

    def _speculate(self, terms: Sequence[Term], environment: Environment) -> list[Value]:
        outermost = self._speculative_calls is None
        try:
            if outermost:
                self._speculative_calls = _SPECULATIVE_CALLS
            return [self.run(term, environment) for term in terms]
        except EvaluationError:
            return []
        finally:
            if outermost:
                self._speculative_calls = None

    def apply(self, term: Builtin, values: Sequence[Value]) -> Value:
        """A strict builtin."""
        if Residue in map(type, values):
            return self.residues.builtin(term, values)
        try:
            return self.operations.function(term)(*values)
        except FAULTS as fault:
            return self.residues.failed(term, values, fault)

    def _application(self, term: Apply, environment: Environment) -> Value:
        head, arguments = spine(term)
        if type(head) is Binder:
            # Making the function first would tabulate it, which a recursive one cannot wait for.
            values = [self.run(argument, environment) for argument in arguments]
            inner = dict(environment)
            body: Term = head
            while values and type(body) is Binder:
                inner.update(zip(body.variables, values, strict=False))
                values = values[len(body.variables) :]
                body = body.body
            if not values:
                return self.run(body, inner)
        if type(head) is not Symbol:
            values = [self.run(part, environment) for part in (term.head, *term.arguments)]
            return self.residues.application(term, values)
        values = [self.run(argument, environment) for argument in arguments]
        index = self.sorts.equations.free_constructor(head)
        if index is not None:
            return assembled((index, *values))
        result = self.call(head, tuple(values))
        return placed(result, term.at) if type(result) is Residue else result

    def call(self, symbol: Symbol, arguments: tuple[Value, ...]) -> Value:
        routine = self.routines[symbol, len(arguments)]
        if Residue in map(type, arguments):
            return self._rewrite(routine, arguments)
        result = self._recovered.get((routine, arguments)) if self._recovered else None
        if result is None:
            try:
                return self._delegate.compiled(routine)(*arguments)
            except Stuck as stuck:
                result = self._recovered.keep((routine, arguments), stuck.residue)
        return result

    def recover(
        self, routine: Routine, arguments: tuple[Value, ...], prefix: Value = None
    ) -> Value:
        """Finishes a call for compiled code, whose list result already starts with `prefix`."""
        result = self._recovered.get((routine, arguments))
        if result is None:
            result = self._recovered.keep((routine, arguments), self._rewrite(routine, arguments))
        if prefix and type(result) is Residue:
            parts = None if result.parts is None else (*prefix, *result.parts)
            result = Residue(None, result.cause, parts)
        elif prefix:
            result = (*prefix, *result)
        return demand(result)

    def _rewrite(self, routine: Routine, arguments: Sequence[Value]) -> Value:
        """Applies the first equation that matches, and whose condition is not false or stuck."""
        if self._speculative_calls is not None:
            self._speculative_calls -= 1
            if self._speculative_calls < 0:
                raise EvaluationError("too many calls behind a stuck condition")
        if self._depth > _DEEPEST:
            self.termination.exceeded(routine.symbol)
        depth = self._depth
        try:
            self._depth += 1
            return self._by_clauses(routine, arguments)
        finally:
            self._depth = depth

    def _by_clauses(self, routine: Routine, arguments: Sequence[Value]) -> Value:
        environment = dict(zip(routine.parameters, arguments, strict=True))
        obstacle = None
        for matches, checks, condition, result in routine.clauses:
            for test in (*[match.test for match in matches.values()], *checks, condition):
                holds = self.run(test, environment)
                if holds is not True:
                    obstacle = obstacle or holds
                    break
            else:
                return self.run(result, environment)
        otherwise = routine.otherwise
        if type(otherwise) is Binder and not arguments:
            return self.operations.closures.site(otherwise, routine.symbol.name).value()
        if type(otherwise) is Builtin and otherwise.operator == "@stuck":
            residue = routine.unmatched(arguments)
            return Residue(residue.term, obstacle.cause, None, arguments) if obstacle else residue
        return self.run(otherwise, environment)

    def _constant(self, symbol: Symbol) -> Value:
        value = self._constants.get(symbol)
        if value is None:
            index = self.sorts.equations.free_constructor(symbol)
            if index is not None and sort_name(symbol.sort) != "->":
                value = self.sorts.make(symbol.sort, index)
            else:
                outer = self._defining
                if symbol in outer:
                    raise EvaluationError(f"{symbol.name} is defined in terms of itself", symbol.at)
                try:
                    self._defining = outer | {symbol}
                    value = self._rewrite(self.routines[symbol, 0], ())
                finally:
                    self._defining = outer
            self._constants[symbol] = value
        return placed(value, symbol.at) if type(value) is Residue else value

    def _binder(self, term: Binder, environment: Environment) -> Value:
        if term.kind in ("forall", "exists"):
            cause = None
            for _, obstacle in self.solutions(self.witnesses(term), environment):
                if obstacle is None:
                    return term.kind == "exists"
                cause = obstacle.cause
            if cause is None:
                return term.kind == "forall"
            return self.residues.binder(term, environment, cause)
        site = self.operations.site(term)
        captured = [environment[variable] for variable in site.captured]
        for value in captured:
            if type(value) is Residue:
                return self.residues.binder(term, environment, value.cause)
        return site.value(*captured)

    def witnesses(self, term: Binder) -> Plan:
        """The plan that finds the examples of an `exists`, or the counterexamples of a `forall`."""
        if id(term) not in self._plans:
            plan = self.operations.evaluator.plan(term.variables, witness(term), ())
            self._plans.keep(id(term), (term, plan))
        return self._plans[id(term)][1]

    def solutions(
        self, plan: Plan, environment: Environment
    ) -> Iterator[tuple[Environment, Residue | None]]:
        """The outcomes that no test rules out, each with the stuck term in its way, if any.

        The environment that is yielded is only valid until the next one is asked for.
        """
        scope = dict(environment)
        effort, problem = self.effort, plan.problem
        defeats = effort.defeats
        for obstacle in self._follow(plan.steps, 0, scope, None):
            if obstacle and problem and _lost_a_variable(plan, scope):
                # With the actual values in hand, another bound may do without the stuck one.
                if all(type(environment[variable]) is not Residue for variable in problem.known):
                    try:
                        rows = self._delegate.search(problem, environment)
                    except Stuck as stuck:
                        obstacle = stuck.residue
                    else:
                        for row in rows:
                            yield extended(environment, problem.needed, row), None
                        return
                problem = None
            yield scope, obstacle
            if obstacle and effort.defeats - defeats >= MOST_DEFEATS:
                return

    def _follow(
        self,
        steps: Sequence[Step],
        start: int,
        scope: dict[Variable, Value],
        obstacle: Residue | None,
    ) -> Iterator[Residue | None]:
        for position in range(start, len(steps)):
            step = steps[position]
            value = self.run(step.term, scope)
            if type(step) is Bind:
                scope[step.variable] = value
            elif type(value) is Residue:
                obstacle = obstacle or value
                if not isinstance(step, Test):
                    scope[step.variable] = Residue(None, value.cause)
            elif isinstance(step, Test):
                if not value:
                    return
            else:
                for scope[step.variable] in self.effort.counted(value):
                    yield from self._follow(steps, position + 1, scope, obstacle)
                return
        yield obstacle


def _lost_a_variable(plan: Plan, scope: Environment) -> bool:
    """Whether a bound was stuck, other than in a search, which has already tried everything."""
    for step in plan.steps:
        if not isinstance(step, Test) and type(scope[step.variable]) is Residue:
            return not is_operation(step.term, "@search")
    return False
