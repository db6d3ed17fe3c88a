"""Evaluates, compiles, simplifies, plans and prints the terms of one data specification.

Evaluating a quantifier takes a plan, planning simplifies, and simplifying evaluates. Each folder
says in a protocol what it needs from those above it, and `Evaluator` ties them together.
"""

from collections.abc import Collection, Sequence
from functools import partial

from wms_symbolic.data.compiling.compiler import Compiler
from wms_symbolic.data.operations.catalogue import Operations
from wms_symbolic.data.operations.term_evaluator import Operation
from wms_symbolic.data.planning.planner import Planner
from wms_symbolic.data.plans import Plan, Problem, Test, plan_text
from wms_symbolic.data.rewriting.interpreter import Interpreter
from wms_symbolic.data.rewriting.simplification import Simplifier
from wms_symbolic.data.values.building import constant_value, is_operation, parameters
from wms_symbolic.data.values.carrying import Carrier, carries
from wms_symbolic.data.values.equation_index import Equations
from wms_symbolic.data.values.representation import Environment, Value
from wms_symbolic.data.values.sort_values import USER_EQUALITY, Sorts
from wms_symbolic.data.values.stuck import FAULTS, Residue, Stuck, demand
from wms_symbolic.data.values.value_text import term_text, value_text
from wms_symbolic.errors import Position
from wms_symbolic.language.trees.terms import (
    BOOL,
    Binder,
    Builtin,
    DataSpecification,
    Literal,
    Sort,
    Symbol,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import subterms
from wms_symbolic.language.trees.upcasts import domain_of


class Evaluator:
    """Everything that is derived from one data specification, each part when it is first needed.

    Whatever evaluates raises EvaluationError where a value that it needs does not exist.
    """

    def __init__(self, data: DataSpecification, doubts: set[str] | None = None) -> None:
        """An evaluator that is given the values of another must share its `doubts`."""
        self.data = data
        # The kinds of value that have arisen for which `sorts.doubts` matter.
        self.doubts = {USER_EQUALITY} if doubts is None else doubts
        self.equations = Equations(data)
        self.sorts: Sorts = Sorts(self.equations, self.doubts, self)
        self.carrier: Carrier = Carrier(self.sorts)
        self.operations: Operations = Operations(self)
        self.interpreter: Interpreter = Interpreter(self.operations, self)
        self.simplifier: Simplifier = Simplifier(self.interpreter)
        self.compiler: Compiler = Compiler(self.simplifier, self.carrier)

        self.size, self.values = self.sorts.size, self.sorts.values
        self.default = self.sorts.default
        self.text = partial(value_text, self.sorts)
        self.term_text = partial(term_text, self.sorts)
        self.plan_text = partial(plan_text, self.sorts)
        self.comparison = self.operations.comparison
        self.tabulated = self.operations.closures.tabulated
        self.call = self.interpreter.call
        self.termination = self.interpreter.termination
        self.simplify = self.simplifier.simplify
        self.compile, self.solver = self.compiler.term, self.compiler.solver
        self.compiled = self.compiler.map

    def value(self, term: Term, environment: Environment | None = None) -> Value:
        return self.carrier.passed(self._run(term, environment or {}))

    def value_with_residues(self, term: Term, environment: Environment) -> Value:
        """As `value`, where variables may be residues. A search needs all that its guard mentions,
        so the others go in first, and may rule out the parts that have those.
        """
        try:
            return self.value(term, environment)
        except Stuck:
            known = {
                v: Literal(x, v.sort) for v, x in environment.items() if type(x) is not Residue
            }
            searches = any(type(part) is Binder for part in subterms(term))
            if len(known) == len(environment) or not searches or self.carrier.is_active:
                raise
        return self.value(self.simplify(term, known), environment)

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

    def _run(self, term: Term, environment: Environment) -> Value:
        if self.carrier.is_active:
            environment = {v: self.carrier.unpack(value) for v, value in environment.items()}
        return self.interpreter.run(term, environment)

    def definition(self, symbol: Symbol) -> tuple[tuple[Variable, ...], Term] | None:
        """A map's parameters, and its equations as a decision tree; None if it has none."""
        routine = self.interpreter.routines[symbol, len(domain_of(symbol.sort))]
        if not routine.clauses and not self.equations.of(symbol):
            return None
        return routine.parameters, routine.body

    def operation(self, term: Builtin) -> Operation:
        """The strict builtin on the plain values of all its arguments."""
        function, carrier = self.operations.function(term), self.carrier

        def checked(*values: Value) -> Value:
            if carrier.is_active and carries(values):
                return carrier.passed(self.interpreter.apply(term, [*map(carrier.unpack, values)]))
            try:
                return function(*values)
            except FAULTS as fault:
                return demand(self.interpreter.residues.failed(term, values, fault))

        return checked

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
        if not variables and not is_operation(guard, "&&"):
            return Plan(() if constant_value(guard) else (Test(guard),), 0)
        self.interpreter.effort.read(guard)
        problem = Problem(tuple(variables), guard, tuple([v for v in variables if v in needed]))
        planner = Planner(self.simplifier, problem)
        if planner.unknown:
            from wms_symbolic.data.solving.prospects import choose_search

            planner.search_for_the_rest(partial(choose_search, self), uses)
        return Plan((*planner.steps, *planner.assembly), planner.cost, problem)

    def search(self, problem: Problem, environment: Environment) -> Sequence[Sequence[Value]]:
        """The values of the needed variables in each solution. Raises Stuck if it finds no end."""
        from wms_symbolic.data.solving.solution_search import Search

        return Search(self, problem).perform(*[environment[v] for v in problem.known])

    def glance(self, variable: Variable, guard: Term) -> list[Value] | None:
        """The values that satisfy a guard without other variables, if they are quick to list."""
        from wms_symbolic.data.solving.solution_search import glance

        return glance(self, variable, guard)
