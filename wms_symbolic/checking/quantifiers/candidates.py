"""Lists the values of a variable for which a guard holds, or a pattern matches a label.

`val(n < 3)` gives 0, 1 and 2;      `a(n + 1)` gives 4 if the model's only `a` is `a(5)`
"""

from collections.abc import Callable, Iterable
from math import inf
from typing import TypeAlias

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.formulas.normal_form import (
    Environment,
    Expression,
    Node,
    Pattern,
    condition,
    known_arguments,
)
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.quantifiers.state_candidates import StateCandidates
from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import BOOL, Builtin, Term, Variable
from wms_symbolic.language.trees.traversal import conjunction

Values: TypeAlias = dict[Value, None]  # a set with a reproducible order
_Solver: TypeAlias = Callable[..., list[tuple[Value, ...]]]


class Candidates:
    """Variables outside the environment may have any value. None means that no bound was found."""

    def __init__(self, form: NormalForm, alphabet: Alphabet) -> None:
        self._form = form
        self._alphabet = alphabet
        self.in_states = StateCandidates(form, alphabet.arena)
        self._solvers: dict[object, _Solver | None] = {}
        self._matches: dict[object, Values | None] = {}

    def of_guards(
        self,
        guards: tuple[Node, ...],
        truth: bool,
        number: int,
        environment: Environment,
        search: bool,
    ) -> Values | None:
        """The values with which all these data nodes can have this truth value.

        A `search` is slow where it fails, so it is then not tried again.
        """
        numbers = sorted(frozenset().union(*[guard.mentions for guard in guards]))
        known = tuple(n for n in numbers if n in environment)
        key = guards, truth, number, known, search
        if key not in self._solvers:
            guard = conjunction(condition(guard, truth) for guard in guards)
            self._solvers[key] = self._solver(guard, numbers, known, number, search=search)
        found = _run(self._solvers[key], [[environment[n] for n in known]])
        if search and found is None:
            self._solvers[key] = None
        return found

    def of_pattern(self, pattern: Pattern, number: int, environment: Environment) -> Values | None:
        """At least the values with which the pattern's actions are a label that occurs.

        Where labels are missing, also those for which it is known that there is no such label.
        """
        key = pattern, number, tuple(environment.get(n) for n in pattern.free)
        if key not in self._matches:
            self._matches[key] = self._match(pattern, number, environment)
        return self._matches[key]

    def _match(self, pattern: Pattern, number: int, environment: Environment) -> Values | None:
        for signature, arguments in pattern.actions:
            known = known_arguments((signature, arguments), environment)
            for position, argument in enumerate(arguments):
                if argument is None or number not in argument.free:
                    continue
                matches = self._alphabet.matching(pattern.shape, signature, known)
                seen = dict.fromkeys(values[position] for _, values in matches)
                if holes := self._alphabet.arena.holes:
                    seen |= holes.instances.arguments(pattern.shape, signature, position)
                if argument.variable is not None or not seen:
                    return seen
                target = Variable("@argument", signature.sorts[position])
                found = self._inverse(argument, target, seen, number, environment)
                if found is not None:
                    return found
        return None

    def _inverse(
        self,
        argument: Expression,
        target: Variable,
        seen: Values,
        number: int,
        environment: Environment,
    ) -> Values | None:
        known = tuple(n for n in argument.numbers.values() if n in environment)
        key = argument, number, known
        if key not in self._solvers:
            guard = Builtin("==", (argument.term, target), BOOL)
            self._solvers[key] = self._solver(guard, argument.free, known, number, target)
        fixed = [environment[n] for n in known]
        return _run(self._solvers[key], [[*fixed, value] for value in seen])

    def _solver(
        self,
        guard: Term,
        numbers: Iterable[int],
        known: tuple[int, ...],
        number: int,
        *extra: Variable,
        search: bool = False,
    ) -> _Solver | None:
        evaluator, variables = self._form.evaluator, self._form.variables
        unknown = tuple(variables[n] for n in numbers if n not in known)
        plan = evaluator.plan(unknown, evaluator.simplify(guard), frozenset([variables[number]]))
        if plan.cost == inf and not search:
            return None
        parameters = (*[variables[n] for n in known], *extra)
        return evaluator.solver(parameters, plan, (variables[number],))


def _run(solver: _Solver | None, calls: Iterable[list[Value]]) -> Values | None:
    if solver is None:
        return None
    try:
        return dict.fromkeys(value for arguments in calls for (value,) in solver(*arguments))
    except EvaluationError:
        return None
