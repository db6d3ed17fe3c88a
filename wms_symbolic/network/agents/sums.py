"""Rewrites summands so that they have fewer sum variables and read less. No step changes.

`sum m: Nat. (m == n + 1) -> a(m) . P(m)` becomes `a(n + 1) . P(n + 1)`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.building import is_number
from wms_symbolic.language.trees.processes import with_arguments
from wms_symbolic.language.trees.terms import FALSE, TRUE, Builtin, Literal, Sort, Term, Variable
from wms_symbolic.language.trees.traversal import (
    children,
    conjunction,
    conjuncts,
    free_variables,
    subterms,
)
from wms_symbolic.language.trees.upcasts import fits
from wms_symbolic.network.agents.continuations import has_at_most
from wms_symbolic.network.parts import Summand

MAX_CASES = 128  # into which one summand is split: each is compiled and learnt on its own

_SMALL = 24  # nodes in a term that may be written out wherever its variable was


class SummandSimplifier:
    """Works on the summands of an agent with these variables."""

    def __init__(self, variables: Sequence[Variable], evaluator: Evaluator) -> None:
        self._variables = variables
        self._evaluator = evaluator

    def simplified(self, summand: Summand, simplify: Callable[[Term], Term]) -> list[Summand]:
        """Simplified summands that together take the same steps."""
        solved = self._solved(self._rewritten(summand, simplify))
        return self._cases(solved, MAX_CASES) if solved else []

    def specialised(self, summand: Summand, known: Mapping[Variable, Term]) -> Summand | None:
        """Simplified with the `known` terms put in; None if its guard is then false."""
        return self._rewritten(summand, lambda term: self._evaluator.simplify(term, known))

    def _rewritten(self, summand: Summand, simplify: Callable[[Term], Term]) -> Summand | None:
        guard = simplify(summand.guard)
        if guard == FALSE:
            return None
        actions = with_arguments(summand.actions, simplify)
        updates = [(index, simplify(term)) for index, term in summand.updates]
        changes = [(index, term) for index, term in updates if self._variables[index] != term]
        return replace(summand, guard=guard, actions=actions, updates=tuple(changes))

    def _solved(self, summand: Summand | None) -> Summand | None:
        """Without the sum variables that the guard fixes or that nothing mentions."""
        while summand and summand.variables and (found := _equation(summand)):
            variable, value, others = found
            summand = replace(summand, guard=conjunction(others))
            summand = self.specialised(summand, {variable: value})
        if not summand or not summand.variables:
            return summand
        unused = set(summand.variables)
        for term in reversed(summand.terms()):
            unused -= free_variables(term)
            if not unused:
                return summand
        return replace(summand, variables=tuple(v for v in summand.variables if v not in unused))

    def _cases(self, summand: Summand, budget: int) -> list[Summand]:
        """Undoes clustering: one summand for each value of a variable that selects between terms.

        A variable is split on only if that leaves a case that touches fewer of the agent's.
        """
        for variable in summand.variables:
            size = self._evaluator.size(variable.sort)
            if size is None or size > budget or not _selects(variable, summand):
                continue
            values = [Literal(v, variable.sort) for v in self._evaluator.values(variable.sort)]
            solved = [self._solved(self.specialised(summand, {variable: v})) for v in values]
            cases = [case for case in solved if case]
            whole = self._touched(summand)
            if len(cases) <= 1 or any(self._touched(case) < whole for case in cases):
                return [part for case in cases for part in self._cases(case, budget // len(cases))]
        return [summand]

    def _touched(self, summand: Summand) -> int:
        read = frozenset[Variable]().union(*map(free_variables, summand.terms()))
        return len(read.difference(summand.variables)) + len(summand.updates)


def _selects(variable: Variable, summand: Summand) -> bool:
    """Whether the variable alone decides some `if`, `&&` or `||` that is not just a conjunct."""
    *others, guard = summand.terms()
    for term in chain.from_iterable(map(subterms, (*conjuncts(guard), *others))):
        if isinstance(term, Builtin) and term.operator in ("if", "&&", "||"):
            test = term.arguments[0]
            if has_at_most(_SMALL, test) and free_variables(test) == {variable}:
                return True
    return False


def _equation(summand: Summand) -> tuple[Variable, Term, list[Term]] | None:
    """A sum variable, the value that a conjunct gives it, and the other conjuncts.

    The value may exist only where earlier conjuncts hold, so it is never moved in front of them.
    """
    parts = conjuncts(summand.guard)
    for place, part in enumerate(parts):
        sides: list[tuple[Term, Term]] = []
        match part:
            case Builtin("==", (left, right)):
                sides = [(left, right), (right, left)]
            case Builtin("!", (operand,)):
                sides = [(operand, FALSE)]
            case Variable():
                sides = [(part, TRUE)]
        for variable, value in sides:
            if (
                isinstance(variable, Variable)
                and variable in summand.variables
                and _fits(value.sort, variable.sort)
                and has_at_most(_SMALL, value)
                and variable not in free_variables(value)
                and (
                    not children(value)
                    or not any(variable in free_variables(term) for term in parts[:place])
                )
            ):
                return variable, value, parts[:place] + parts[place + 1 :]
    return None


def _fits(sort: Sort, into: Sort) -> bool:
    return fits(sort, into) if is_number(sort) else sort == into
