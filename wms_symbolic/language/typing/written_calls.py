"""Applies the equations that match no value to the calls that are written just like them.

`f(n + 1) = 2` never applies to `f(3)`. But mCRL2 rewrites a process's terms while they still have
variables, so it does apply to `f(k + 1)` there, also from inside a map that unfolds to that call.
"""

from collections.abc import Sequence
from dataclasses import replace

from wms_symbolic.language.trees.processes import (
    Call,
    Composition,
    Condition,
    MultiAction,
    Process,
    Specification,
)
from wms_symbolic.language.trees.terms import (
    INT,
    POS,
    REAL,
    TRUE,
    Apply,
    Arrow,
    Builtin,
    Container,
    Equation,
    Literal,
    Sort,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import (
    children,
    free_variables,
    substitute,
    with_children,
)
from wms_symbolic.language.trees.upcasts import domain_of, fits, hides_in_conversion

# The operations that mCRL2 leaves as they are while an operand is not known.
_INERT = ("+", "-", "*", "/", "div", "mod", "succ", "!", "<|", "++")

_MOST_REWRITES = 1000  # of the terms at one place, since such equations need not terminate


def rewritten(specification: Specification, equations: Sequence[Equation]) -> Specification:
    """With `equations` applied in the processes."""
    rewriter = _Rewriter(equations, specification.data.equations)
    processes = {
        signature: definition._replace(body=rewriter.process(definition.body))
        for signature, definition in specification.processes.items()
    }
    initial = rewriter.process(specification.initial)
    return specification._replace(processes=processes, initial=initial)


class _Rewriter:
    def __init__(self, written: Sequence[Equation], others: Sequence[Equation]) -> None:
        self._written = [equation for equation in written if equation.condition == TRUE]
        # An equation that matches whatever the arguments are is tried first.
        self._general = {
            equation.left.head: equation
            for equation in reversed(others)
            if isinstance(equation.left, Apply) and _is_general(equation.left, equation.condition)
        }
        self._fuel = 0

    def process(self, process: Process) -> Process:
        match process:
            case MultiAction(actions):
                new = [replace(a, arguments=self._terms(a.arguments)) for a in actions]
                return replace(process, actions=tuple(new))
            case Call(_, arguments):
                return replace(process, arguments=self._terms(arguments))
            case Condition(guard, then, otherwise):
                branches = self.process(then), otherwise and self.process(otherwise)
                return Condition(self._terms([guard])[0], *branches, process.at)
            case Composition(_, parts):
                return replace(process, parts=tuple([self.process(part) for part in parts]))
        return replace(process, body=self.process(process.body))

    def _terms(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        self._fuel = _MOST_REWRITES
        return tuple([self._term(term, frozenset()) for term in terms])

    def _term(self, term: Term, unfolding: frozenset[Term]) -> Term:
        old = children(term)
        new = [self._term(part, unfolding) for part in old]
        if any(one is not other for one, other in zip(old, new, strict=True)):
            term = with_children(term, new)
        if not isinstance(term, Apply) or self._fuel <= 0 or term.head in unfolding:
            return term
        general = self._general.get(term.head)
        for _, left, right in [general] if general else self._written:
            bound: dict[Variable, Term] = {}
            if _matches(left, term, term.sort, bound):
                self._fuel -= 1
                body = substitute(right, bound)
                result = self._term(body, unfolding | {term.head} if general else unfolding)
                return term if general and result is body else result
        return term


def _is_general(left: Apply, condition: Term) -> bool:
    variables = {argument for argument in left.arguments if isinstance(argument, Variable)}
    sorts = tuple([argument.sort for argument in left.arguments])
    return condition == TRUE and len(variables) == len(sorts) and sorts == domain_of(left.head.sort)


def _matches(pattern: Term, term: Term, place: Sort, bound: dict[Variable, Term]) -> bool:
    """`place` is the sort to which both are converted."""
    if isinstance(pattern, Literal):
        return isinstance(term, Literal) and pattern.value == term.value
    if hides_in_conversion(pattern.sort, place):  # only that of a Pos stays visible
        if (pattern.sort, term.sort) != (POS, POS) or not free_variables(term):
            return False
        if isinstance(pattern, Builtin) and pattern.operator == "succ":
            return False
    sorts: Sequence[Sort]
    match pattern, term:
        case Variable(), _:
            return fits(term.sort, pattern.sort) and bound.setdefault(pattern, term) == term
        case Apply(head), Apply() if isinstance(head.sort, Arrow):
            sorts = (head.sort, *head.sort.domain)
        case Builtin(operator), Builtin() if operator != term.operator:
            return False
        case Builtin("list" | "|>"), Builtin() if isinstance(place, Container):
            count = len(pattern.arguments)
            sorts = (place.element, place) if pattern.operator == "|>" else [place.element] * count
        case Builtin(), Builtin() if _is_inert(term):
            sorts = [argument.sort for argument in pattern.arguments]
        case _:
            return pattern == term and not isinstance(pattern, Builtin)
    mine, theirs = children(pattern), children(term)
    return len(mine) == len(theirs) and all(map(_matches, mine, theirs, sorts, [bound] * len(mine)))


def _is_inert(term: Builtin) -> bool:
    if term.operator not in _INERT or not free_variables(term):
        return False
    first, *others = term.arguments
    if term.operator == "-" and not others:
        return first.sort in (INT, REAL)
    return not (isinstance(first, Builtin) and first.operator in ("list", "|>"))
