"""What operations on values need from the folders above this one.

A function or a comprehension holds a term, so applying or comparing one means evaluating that.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, TypeAlias

from wms_symbolic.data.plans import Plan
from wms_symbolic.data.values.carrying import Carrier
from wms_symbolic.data.values.representation import Environment, Value
from wms_symbolic.data.values.sort_values import Sorts
from wms_symbolic.language.trees.terms import Symbol, Term, Variable

Operation: TypeAlias = Callable[..., Value]


class TermEvaluator(Protocol):
    """`Evaluator` is the one implementation."""

    sorts: Sorts
    carrier: Carrier

    def value(self, term: Term, environment: Environment | None = None) -> Value: ...
    def call(self, symbol: Symbol, arguments: tuple[Value, ...]) -> Value: ...
    def simplify(self, term: Term, known: Mapping[Variable, Term] = ...) -> Term: ...
    def compile(self, term: Term, parameters: Sequence[Variable]) -> Operation: ...
    def plan(
        self, variables: Sequence[Variable], guard: Term, needed: Sequence[Variable]
    ) -> Plan: ...
    def solver(
        self, known: Sequence[Variable], plan: Plan, results: Sequence[Term], /
    ) -> Operation: ...
    def glance(self, variable: Variable, guard: Term) -> list[Value] | None: ...
