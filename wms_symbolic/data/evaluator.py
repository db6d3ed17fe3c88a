"""The door to the data language: evaluating, compiling, simplifying, planning and printing."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from wms_symbolic.data.compiling.compiler import Program
from wms_symbolic.data.effort import Effort
from wms_symbolic.data.operations.catalogue import Operation, Operations
from wms_symbolic.data.operations.closures import Closures
from wms_symbolic.data.operations.equality import Comparison
from wms_symbolic.data.planning.planner import make_plan
from wms_symbolic.data.plans import Plan
from wms_symbolic.data.rewriting.carrying import Carrier, carries
from wms_symbolic.data.rewriting.interpreter import Interpreter
from wms_symbolic.data.rewriting.residues import Residues
from wms_symbolic.data.rewriting.routines import Routine
from wms_symbolic.data.rewriting.simplification import Simplifier
from wms_symbolic.data.rewriting.termination import Termination
from wms_symbolic.data.values import value_text as printing
from wms_symbolic.data.values.building import domain_of, parameters
from wms_symbolic.data.values.equation_index import Equations
from wms_symbolic.data.values.representation import Function, Value, first_opaque, levelled
from wms_symbolic.data.values.sort_values import COMPLEMENT, USER_EQUALITY, Sorts
from wms_symbolic.data.values.stuck import FAULTS, demand, error_for, fail
from wms_symbolic.errors import Position
from wms_symbolic.language.trees.terms import (
    BOOL,
    Builtin,
    DataSpecification,
    Literal,
    Sort,
    Symbol,
    Term,
    Variable,
)

if TYPE_CHECKING:
    from wms_symbolic.data.operations.containers import Containers


class Evaluator:
    """Everything that is derived from one data specification, each part when it is first needed.

    Whatever evaluates raises EvaluationError where a value that it needs does not exist.
    """

    def __init__(self, data: DataSpecification, doubts: set[str] | None = None) -> None:
        """An evaluator that is given the values of another must share its `doubts`."""
        self.data = data
        # The kinds of value that have arisen for which `sorts.doubts` matter.
        self.doubts = {USER_EQUALITY} if doubts is None else doubts
        self._routines: dict[tuple[Symbol, int], Routine] = {}
        self.effort = Effort()
        self.equations = Equations(data)
        self.termination = Termination(self)
        self.sorts = Sorts(self)
        self.carrier = Carrier(self)
        self.comparison = Comparison(self)
        self.operations = Operations(self)
        self.closures = Closures(self)
        self.residues = Residues(self)
        self.interpreter = Interpreter(self)
        self.simplifier = Simplifier(self)
        self.program = Program(self)

    @cached_property
    def containers(self) -> Containers:
        from wms_symbolic.data.operations.containers import Containers

        return Containers(self)

    def value(self, term: Term, environment: Mapping[Variable, Value] | None = None) -> Value:
        return self.carrier.passed(self._run(term, environment or {}))

    def stored(self, term: Term) -> Value:
        """The value of a closed term that a state is to hold, which may be a carried stuck term."""
        return self.carrier.stored(self.interpreter.run(term, {}))

    def shown(self, term: Term) -> Value:
        """As `stored`, for the argument of an action."""
        return self.carrier.shown(self.interpreter.run(term, {}))

    def equal(self, one: Value, other: Value, sort: Sort, at: Position) -> bool:
        """The model's `==`. Raises Stuck if that has no value."""
        sides = parameters([sort, sort])
        environment = dict(zip(sides, (one, other), strict=True))
        return bool(demand(self._run(Builtin("==", sides, BOOL, at), environment)))

    def _run(self, term: Term, environment: Mapping[Variable, Value]) -> Value:
        if self.carrier.is_active:
            environment = {v: self.carrier.unpack(value) for v, value in environment.items()}
        return self.interpreter.run(term, environment)

    def compile(
        self, term: Term, parameters: Sequence[Variable], pack: Operation | None = None
    ) -> Callable[..., Value]:
        """The term as a function of the values of `parameters`. `pack` is one of the carrier's."""
        if type(term) is Literal:
            return lambda *_: term.value
        simplified, variables = self.simplify(term), tuple(parameters)

        def interpret(*values: Value) -> Value:
            result = self._run(simplified, dict(zip(variables, values, strict=True)))
            return (pack or self.carrier.passed)(result)

        return self.program.term(simplified, variables, interpret)

    def simplify(self, term: Term, known: Mapping[Variable, Term] | None = None) -> Term:
        """Folds, prunes and inlines, after putting in the (simplified) terms of `known`.

        A stuck subterm stays as it is.
        """
        return self.simplifier.simplify(term, known or {})

    def default(self, sort: Sort) -> Value:
        """The fixed value of a `glob` of this sort."""
        return self.sorts.default(sort)

    def size(self, sort: Sort) -> int | None:
        """How many values the sort has; None if that is infinite or unknown."""
        return self.sorts.size(sort)

    def values(self, sort: Sort) -> Sequence[Value]:
        return self.sorts.values(sort)

    def text(self, value: Value, sort: Sort) -> str:
        """The value as mCRL2 prints it in a label."""
        return printing.value_text(self.sorts, value, sort)

    def term_text(self, term: Term) -> str:
        """Prints a term that may have been simplified."""
        return printing.term_text(self.sorts, term)

    def routine(self, symbol: Symbol, count: int) -> Routine:
        routine = self._routines.get((symbol, count))
        if routine is None:
            routine = self._routines[symbol, count] = Routine(self, symbol, count)
        return routine

    def definition(self, symbol: Symbol) -> tuple[tuple[Variable, ...], Term] | None:
        """A map's parameters, and its equations as one body; None if it has none.

        Patterns become `if`, `@is(x, constructor)` and `@field(x, constructor, n)`, with `n`
        counted from 0. `@holds(c)` is false where `c` is stuck, and `@stuck` stands where no
        equation applies. `operation` gives the meaning of every builtin.
        """
        routine = self.routine(symbol, len(domain_of(symbol.sort)))
        if not routine.clauses and not self.equations.of(symbol):
            return None
        return routine.parameters, routine.body

    def operation(self, term: Builtin) -> Callable[..., Value]:
        """The strict builtin on the plain values of all its arguments."""
        function, carrier = self.operations.function(term), self.carrier

        def checked(*values: Value) -> Value:
            if carrier.is_active and carries(values):
                return carrier.passed(self.interpreter.apply(term, [*map(carrier.unpack, values)]))
            try:
                return function(*values)
            except FAULTS as fault:
                return demand(self.residues.failed(term, values, fault))

        return checked

    def application(self, sort: Sort) -> Operation:
        """Applies a function of this sort, whose keys may be hard to compare."""
        domain = domain_of(sort)
        if not any(map(self.sorts.doubts, domain)):
            return Function.__call__

        def apply(function: Function, *arguments: Value) -> Value:
            if COMPLEMENT in self.doubts:
                arguments = levelled(arguments)
            key = arguments if len(arguments) > 1 else arguments[0]
            if all(map(self.comparison.is_exact, domain)):
                return function.table[key]
            if not self.closures.is_tabulated(function):
                if len(arguments) == 1:
                    key = self.comparison.representative(key, function.table, domain[0])
            elif first_opaque(arguments) is not None:
                only = self.closures.only_value(function, sort)
                return fail() if only is None else only
            return function.table[key]

        return apply

    def constructor_index(self, symbol: Symbol) -> int | None:
        """None for a map, and for a constructor that equations rewrite: that has a definition."""
        return self.equations.free_constructor(symbol)

    def plan(
        self,
        variables: Sequence[Variable],
        guard: Term,
        needed: Collection[Variable],
        uses: Sequence[Term] = (),
    ) -> Plan:
        """How to find the values of `variables` that satisfy `guard`, given its other variables.

        Those outside `needed` only have to exist, and the plan may give them no value. If there are
        `uses`, only these terms will be evaluated: where an unbounded variable makes no difference
        to them, it gets just one value, which may not satisfy the guard.
        """
        return make_plan(self, variables, guard, needed, uses)

    def solver(
        self,
        parameters: Sequence[Variable],
        plan: Plan,
        results: Sequence[Term],
        packs: Sequence[Operation] = (),
    ) -> Callable[..., list[tuple[Value, ...]]]:
        """A function of the parameters' values that gives `results` for each solution.

        `packs` has for each result the method of the carrier that deals with a stuck term there.
        """
        variables, terms = tuple(parameters), tuple(results)
        packed = list(zip(terms, packs or [demand] * len(terms), strict=True))

        def interpret(*values: Value) -> list[tuple[Value, ...]]:
            rows = []
            known = dict(zip(variables, map(self.carrier.unpack, values), strict=True))
            for solution, obstacle in self.interpreter.solutions(plan, known):
                if obstacle:
                    raise error_for(obstacle)
                rows.append(tuple([pack(self.interpreter.run(t, solution)) for t, pack in packed]))
            return list(dict.fromkeys(rows))

        return self.program.solver(variables, plan, terms, interpret)
