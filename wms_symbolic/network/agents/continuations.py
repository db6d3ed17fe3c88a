"""The normal form of a sequential process: routines, their branches, and what remains to be done.

A routine is a choice between branches `sum variables. conditions -> head . rest`. The head, and
each item of the rest, is a multi-action or an invocation of a routine.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias, TypeVar

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import InputError, Position
from wms_symbolic.language.trees.processes import Action, with_arguments
from wms_symbolic.language.trees.terms import Literal, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables, substitute, subterms

Actions: TypeAlias = tuple[Action, ...]
Substitution: TypeAlias = Mapping[Variable, Term]

MAX_NODES = 200_000  # in a term, once arguments are substituted

_COPY = "#"  # in no identifier of the language


class Origin(NamedTuple):
    """A place in the text, and the name of the process whose equation it is in."""

    process: str
    at: Position


@dataclass(slots=True, eq=False, repr=False)
class Routine:
    """A process equation (if `named`), a bracketed part of one, or a continuation."""

    parameters: tuple[Variable, ...]
    branches: tuple[Branch, ...]
    can_end: bool
    origin: Origin
    named: bool = False


class Invocation(NamedTuple):
    """A parameter without an assignment gets the caller's variable of the same name."""

    routine: Routine
    assignments: tuple[tuple[Variable, Term], ...] = ()


Item: TypeAlias = Invocation | Actions
_Item = TypeVar("_Item", Invocation, Actions, Item)


class Continuation:
    """A non-empty list of items, all but the last of which can end. Equal lists are one object."""

    __slots__ = ("_variables", "can_end", "head", "origin", "rest")

    def __init__(self, head: Item, rest: Continuation | None, origin: Origin) -> None:
        self.head = head
        self.rest = rest
        self.origin = origin
        self.can_end: bool = can_end(head) if rest is None else rest.can_end
        self._variables: frozenset[Variable] | None = None

    def __iter__(self) -> Iterator[Continuation]:
        """The list itself and its ever shorter tails."""
        tail: Continuation | None = self
        while tail is not None:
            yield tail
            tail = tail.rest

    @property
    def variables(self) -> frozenset[Variable]:
        unknown = []
        found: frozenset[Variable] = frozenset()
        for tail in self:
            if tail._variables is not None:
                found = tail._variables
                break
            unknown.append(tail)
        for tail in reversed(unknown):
            tail._variables = found = found | mentioned(tail.head)
        return found


class Branch(NamedTuple):
    """`head` is None for `delta`."""

    variables: tuple[Variable, ...]
    conditions: tuple[Term, ...]
    head: Item | None
    rest: Continuation | None
    at: Position


class Continuations:
    """Makes continuations, with their terms simplified, and variables that are new."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._simple: dict[int, tuple[Term, Term]] = {}  # the term keeps its identity in use
        self._made: dict[tuple[Item, Continuation | None], Continuation] = {}
        self._copies = 0

    def prefixed(self, head: Item, rest: Continuation | None, origin: Origin) -> Continuation:
        """`head . rest`, without the rest if the head never ends."""
        head = self.simplified(head)
        if not can_end(head):
            rest = None
        return self._made.setdefault((head, rest), Continuation(head, rest, origin))

    def simplified(self, item: _Item) -> _Item:
        simplify = self.simplify
        if isinstance(item, Invocation):
            return Invocation(item.routine, tuple([(v, simplify(t)) for v, t in item.assignments]))
        return with_arguments(item, simplify)

    def simplify(self, term: Term) -> Term:
        """Remembers terms by identity, since most pass through several stages unchanged."""
        if isinstance(term, (Variable, Literal)):
            return term
        if id(term) not in self._simple:
            result = self._evaluator.simplify(term)
            self._simple[id(term)] = term, result
            self._simple[id(result)] = result, result
        return self._simple[id(term)][1]

    def copy(self, variable: Variable) -> Variable:
        self._copies += 1
        return numbered(variable, self._copies)


def numbered(variable: Variable, number: int) -> Variable:
    return Variable(f"{spelling(variable)}{_COPY}{number}", variable.sort, variable.at)


def spelling(variable: Variable) -> str:
    """The name in the model, also of a copy."""
    return variable.name.partition(_COPY)[0]


def can_end(item: Item) -> bool:
    return item.routine.can_end if isinstance(item, Invocation) else True


def mentioned(item: Item) -> set[Variable]:
    """The free variables, with the parameters that an invocation passes on silently."""
    if isinstance(item, Invocation):
        found = set(item.routine.parameters).difference([v for v, _ in item.assignments])
        return found.union(*[free_variables(term) for _, term in item.assignments])
    return set().union(*[free_variables(term) for action in item for term in action.arguments])


def has_at_most(nodes: int, term: Term) -> bool:
    return next(islice(subterms(term), nodes, None), None) is None


def substituted_term(term: Term, mapping: Substitution) -> Term:
    """Checks the size, as a chain of calls can double a term at every link."""
    result = substitute(term, mapping)
    if result is not term and not has_at_most(MAX_NODES, result):
        raise InputError(
            f"this term has more than {MAX_NODES:,} parts once the arguments of calls are put in",
            term.at,
        )
    return result


def substituted(item: _Item, mapping: Substitution) -> _Item:
    if not mapping:
        return item
    if not isinstance(item, Invocation):
        return with_arguments(item, lambda term: substituted_term(term, mapping))
    given = dict(item.assignments)
    assignments = []
    for parameter in item.routine.parameters:
        if parameter in given:
            assignments.append((parameter, substituted_term(given[parameter], mapping)))
        elif (term := mapping.get(parameter, parameter)) != parameter:
            assignments.append((parameter, term))
    return Invocation(item.routine, tuple(assignments))


def enter(routine: Routine, summed: tuple[Variable, ...]) -> Invocation:
    """Invokes a routine whose parameters are variables of the caller, some bound by its sums."""
    if not summed:
        return Invocation(routine)
    return Invocation(routine, tuple([(v, v) for v in routine.parameters if v in summed]))
