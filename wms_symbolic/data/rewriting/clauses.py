"""Turns the patterns of equations into tests on the map's parameters.

f(0 |> l) = #l    tests x0 != [] and head(x0) == 0, and gives #tail(x0)
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeAlias

from wms_symbolic.data.operations.term_evaluator import TermEvaluator
from wms_symbolic.data.values.building import applied, fits, is_bool, number, predicate
from wms_symbolic.language.trees.deep_equality import every
from wms_symbolic.language.trees.terms import (
    TRUE,
    Arrow,
    Builtin,
    Equation,
    Literal,
    Symbol,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import (
    free_variables,
    negation,
    spine,
    substitute,
    subterms,
)
from wms_symbolic.language.trees.upcasts import element_of

# A parameter's position, and the steps from there to a part of its value.
Path: TypeAlias = tuple[Hashable, ...]


class Match(NamedTuple):
    """`test` says that a part of a parameter is in `case`, one of `cases` disjoint ones."""

    test: Term
    case: Hashable
    cases: int | None


class Clause(NamedTuple):
    """Applies if all matches, all checks and then the condition hold. Outer matches come first."""

    matches: dict[Path, Match]
    checks: tuple[Term, ...]
    condition: Term
    result: Term


def clauses(
    evaluator: TermEvaluator, equations: Sequence[Equation], parameters: tuple[Variable, ...]
) -> list[Clause]:
    """The equations that can apply to these parameters, in the order in which to try them."""
    ranked = []
    for equation, turn in zip(equations, _turns(equations, parameters), strict=True):
        patterns = spine(equation.left)[1]
        if len(patterns) > len(parameters):
            continue
        matcher = _Matcher(evaluator)
        if not all(matcher.match(p, parameters[n], (n,)) for n, p in enumerate(patterns)):
            continue
        bound = matcher.bindings
        if not bound.keys() >= free_variables(equation.right) | free_variables(equation.condition):
            continue
        result = applied(substitute(equation.right, bound), parameters[len(patterns) :])
        condition = substitute(equation.condition, bound)
        clause = Clause(matcher.matches, tuple(matcher.checks), condition, result)
        ranked.append(((len(patterns), turn), clause))
    return [clause for _, clause in sorted(ranked, key=lambda entry: entry[0])]


def _turns(equations: Sequence[Equation], parameters: Sequence[Variable]) -> list[int]:
    """When mCRL2 tries each equation, which shows where equations overlap and disagree.

    It evaluates first the argument that most equations need, and tries an equation as soon as all
    that it needs is there. So `f(n) = 2` wins over `f(0) = 1`, whichever is written first.
    """
    if len(equations) == 1:
        return [0]
    needs = [_needed_arguments(equation, parameters) for equation in equations]
    demand = Counter([position for needed in needs for position in needed])
    order = sorted(demand, key=lambda position: (-demand[position], position))
    return [max(map(order.index, needed), default=-1) for needed in needs]


def _needed_arguments(equation: Equation, parameters: Sequence[Variable]) -> list[int]:
    """The positions with a pattern, or a variable that is converted, tested or repeated."""
    uses = [occurrences(equation.left), occurrences(equation.right)]
    tested = occurrences(equation.condition)
    return [
        position
        for position, pattern in enumerate(spine(equation.left)[1])
        if type(pattern) is not Variable
        or any(parameter.sort != pattern.sort for parameter in parameters[position : position + 1])
        or pattern.name in tested
        or any(counts[pattern.name] > 1 for counts in uses)
    ]


def occurrences(term: Term) -> Counter[str]:
    """How often a variable of each name occurs."""
    return Counter([part.name for part in subterms(term) if type(part) is Variable])


class _Matcher:
    """Collects what one left-hand side asks of the parameters."""

    def __init__(self, evaluator: TermEvaluator) -> None:
        self._evaluator = evaluator
        self._sorts = evaluator.sorts
        self.matches: dict[Path, Match] = {}
        self.checks: list[Term] = []
        self.bindings: dict[Variable, Term] = {}

    def match(self, pattern: Term, subject: Term, path: Path) -> bool:
        """False if the pattern can match no value."""
        if type(pattern) is Variable:
            if pattern in self.bindings:
                self.checks.append(predicate("@same", self.bindings[pattern], subject))
            else:
                self.bindings[pattern] = subject
                if (narrower := fits(subject, pattern.sort)) is not TRUE:
                    self.checks.append(narrower)
        elif type(pattern) is Literal:
            if is_bool(pattern.sort):
                test = subject if pattern.value else negation(subject)
                self.matches[path] = Match(test, pattern.value, 2)
            else:
                self.matches[path] = Match(predicate("==", subject, pattern), pattern.value, None)
        elif type(pattern) is Builtin:
            return self._builtin(pattern, subject, path)
        else:
            head, arguments = spine(pattern)
            return type(head) is Symbol and self._symbol(head, arguments, subject, path)
        return True

    def _symbol(self, head: Symbol, arguments: Sequence[Term], subject: Term, path: Path) -> bool:
        index = self._sorts.equations.constructor(head)
        if index is not None and type(subject.sort) is not Arrow:
            cases = len(self._sorts.constructors(subject.sort))
            if not cases:
                return False
            self.matches[path] = Match(predicate("@is", subject, number(index)), index, cases)
            sorts = self._sorts.fields(subject.sort, index)
            parts = [
                Builtin("@field", (subject, number(index), number(n)), sort)
                for n, sort in enumerate(sorts)
            ]
        else:
            test = predicate("@named", subject, Literal(head, head.sort))
            path = (*path, "opaque")
            self.matches[path] = Match(test, head, None)
            parts = [
                Builtin("@argument", (subject, number(n)), a.sort) for n, a in enumerate(arguments)
            ]
        return every(
            lambda n: self.match(arguments[n], parts[n], (*path, n)), range(len(arguments))
        )

    def _builtin(self, pattern: Builtin, subject: Term, path: Path) -> bool:
        operator, arguments = pattern.operator, pattern.arguments
        if operator == "list":
            for element in arguments:
                if not self._head(element, subject, path):
                    return False
                subject, path = Builtin("tail", (subject,), subject.sort), (*path, "tail")
            self.matches[path] = Match(predicate("==", subject, Literal((), subject.sort)), 0, 2)
            return True
        if operator == "|>":
            first, rest = arguments
            tail = Builtin("tail", (subject,), subject.sort)
            return self._head(first, subject, path) and self.match(rest, tail, (*path, "tail"))
        # What is left is `{}` or `{:}`: the reader has taken out the equations with other patterns.
        self.checks.append(predicate("@same", subject, self._evaluator.simplify(pattern)))
        return True

    def _head(self, element: Term, subject: Term, path: Path) -> bool:
        self.matches[path] = Match(predicate("!=", subject, Literal((), subject.sort)), 1, 2)
        head = Builtin("head", (subject,), element_of(subject.sort))
        return self.match(element, head, (*path, "head"))
