"""Recursion that does not end.

A map that takes an argument apart, or counts it down, is left alone. Any other recursion runs under
limits on its rounds and on the size of its arguments, so that a missing base case shows in seconds:

    f(l) = f(l <| 1)    is compiled as    f(l) = f(@bounded(l <| 1))
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from wms_symbolic.data.effort import Effort
from wms_symbolic.data.values.building import OPPOSITE, is_bool, is_number, performed
from wms_symbolic.data.values.equation_index import Equations, symbols
from wms_symbolic.data.values.representation import Bag, Comprehension, Function, Value
from wms_symbolic.errors import NOWHERE, EvaluationError, InputError
from wms_symbolic.language.trees.deep_equality import some
from wms_symbolic.language.trees.terms import (
    Apply,
    Binder,
    Builtin,
    Literal,
    Named,
    Symbol,
    Term,
    Variable,
    Where,
)
from wms_symbolic.language.trees.traversal import (
    children,
    free_variables,
    spine,
    subterms,
    with_children,
)

# An argument may grow to so many list elements. An entry of a set, bag or function counts for
# more, a bit of a number for less.
_LARGEST = 10_000
_PER_ENTRY, _BITS_PER_ELEMENT = 2, 4
_IN_A_LOOP = 4  # times as many, since a loop does not keep its earlier arguments

# The effort that one call may spend on searches and on the comprehensions that it passes on, and
# what an entry of one counts for. The exceptions of an infinite one take longer to find.
_MOST_EFFORT = 4_000_000
_PER_ELEMENT, _PER_EXCEPTION = 0.25, 6

# A step is often evaluated before it is known to be possible, so an endless call may not matter.
# Each takes a second or so, and after this many the next is an error in any case.
_TOLERATED = 3

_GROWING = ("|>", "<|", "++", "update", "+", "-", "*", "/", "exp")


class Endless(EvaluationError):
    """A recursion went beyond a limit."""


class _Cycle(NamedTuple):
    """Maps that call each other.

    It `ends` if each way round makes an argument smaller. It `counts` if it tests a number against
    a bound, and `nests` if it wraps a value of a recursive sort.
    """

    members: frozenset[Symbol]
    ends: bool
    counts: bool
    nests: bool


class Termination:
    def __init__(self, equations: Equations, effort: Effort) -> None:
        self._equations = equations
        self._cycles: dict[Symbol, _Cycle] = {}
        self._exceeded = 0
        self._effort = effort
        self._listed = 0.0
        # Compiled code sets this for the time of a call that may search or list.
        self.deadline = 0.0

    def allowance(self) -> float:
        return self._effort.spent + self._listed + _MOST_EFFORT

    def is_overdue(self, limit: _Limit, value: Value) -> bool:
        if limit.lists:
            price = _PER_EXCEPTION if type(value) is Comprehension else _PER_ELEMENT
            self._listed += price * _entries(value)
        return self._effort.spent + self._listed > self.deadline

    def error(self, symbol: Symbol) -> Endless:
        at = symbol.at if symbol.at != NOWHERE else self._equations.of(symbol)[0].right.at
        message = f"the recursion of {symbol.name} does not end, or goes too far"
        return Endless(message, at, "check its equations for a base case")

    def exceeded(self, symbol: Symbol) -> NoReturn:
        error = self.error(symbol)  # with no frames left, this raises RecursionError anew
        self._exceeded += 1
        if self._exceeded > _TOLERATED:
            raise InputError(error.message, error.at, error.hint) from None
        raise error from None

    def cycle(self, symbol: Symbol) -> _Cycle:
        """For a recursive map."""
        if symbol not in self._cycles:
            reached = self._equations.reached_from
            members = frozenset([s for s in reached(symbol) if symbol in reached(s)])
            self._cycles.update(dict.fromkeys(members, self._examined(members)))
        return self._cycles[symbol]

    def is_suspect(self, term: Term) -> bool:
        """Whether the term calls a recursion that has no end in sight."""
        equations = self._equations
        called = set(filter(equations.of, symbols([term])))
        for symbol in called.union(*map(equations.reached_from, called)):
            if equations.is_recursive(symbol):
                _, ends, counts, _ = self.cycle(symbol)
                if not (ends or counts) or not free_variables(term):
                    return True
        return False

    def _examined(self, members: frozenset[Symbol]) -> _Cycle:
        calls: set[tuple[Symbol, Symbol]] = set()
        counts = nests = False
        for caller in members:
            for condition, left, right in self._equations.of(caller):
                parts = [*subterms(condition), *subterms(right)]
                counts |= any(type(p) is Builtin and p.operator in OPPOSITE for p in parts)
                for callee, arguments in _calls([condition, right], members):
                    nests |= any(map(self._wraps, arguments))
                    if not any(map(self._shrinks, spine(left)[1], arguments)):
                        calls.add((caller, callee))
        while last := {call for call in calls if all(call[1] != other for other, _ in calls)}:
            calls -= last
        return _Cycle(members, not calls, counts, nests)

    def _shrinks(self, pattern: Term, argument: Term) -> bool:
        match argument:
            case Variable():
                return argument != pattern and argument in free_variables(pattern)
            case Builtin("tail" | "rtail", (inner,)):
                return inner in free_variables(pattern)
            case Builtin("Int2Nat" | "Int2Pos" | "Nat2Pos", (Builtin("-" | "pred", (inner, *_)),)):
                return inner == pattern
            case Apply(Symbol() as head, (inner,)) if self._equations.accessors(head):
                return inner in free_variables(pattern)
        return False

    def _wraps(self, term: Term) -> bool:
        return (
            type(term) is Apply
            and self._equations.free_constructor(term.head) is not None
            and some(lambda part: part.sort == term.sort or self._wraps(part), term.arguments)
        )

    def bounded(self, symbol: Symbol, body: Term) -> Term:
        """The body, with a test on the size of what may grow from one call to the next."""
        cycle = self.cycle(symbol)
        return body if cycle.ends else self._watched(body, symbol, False, True)

    def _watched(self, term: Term, symbol: Symbol, is_passed: bool, is_last: bool) -> Term:
        """`is_passed` says that a recursive call gets the value, and `is_last` that this is all."""
        members, parts = self.cycle(symbol).members, children(term)
        head = spine(term)[0]
        roles = [(is_passed, is_passed and is_last)] * len(parts)
        if type(term) is Apply and head in members:
            roles = [(True, is_last and head == symbol)] * len(parts)
        elif type(term) is Binder and is_bool(term.body.sort):
            roles = [(False, False)]  # a test inside would hide the body from the planner
        elif type(term) is Where:
            bound = [(not any(_calls([value], members)), False) for value in term.values]
            roles = [*bound, (is_passed, is_last)]
        elif type(term) is Builtin and term.operator == "if":
            roles = [(False, False), (is_passed, is_last), (is_passed, is_last)]
        watched = [self._watched(p, symbol, r[0], r[1]) for p, r in zip(parts, roles, strict=True)]
        term = with_children(term, watched)
        if not is_passed or head in members or not _may_grow(term):
            return term
        lists = type(term) is Binder and term.kind != "lambda"
        limit = _Limit(self, symbol, _LARGEST * (_IN_A_LOOP if is_last else 1), lists)
        return performed("@bounded", limit, term, sort=term.sort, at=term.at)


class _Limit(NamedTuple):
    termination: Termination
    symbol: Symbol
    largest: int
    lists: bool

    def perform(self, value: Value) -> Value:
        """The operation of `@bounded`."""
        kind = type(value)
        if kind is tuple:
            size = len(value)
        elif kind is int:
            size = value.bit_length() // _BITS_PER_ELEMENT
        else:
            size = _PER_ENTRY * _entries(value)
        termination = self.termination
        if size > self.largest or (termination.deadline and termination.is_overdue(self, value)):
            termination.exceeded(self.symbol)
        return value


def _entries(value: Value) -> int:
    if type(value) is Comprehension:
        value = value.function
    if type(value) is Function:
        return len(value.table) + value.code.nesting
    if isinstance(value, Bag | frozenset):
        return len(value.counts if isinstance(value, Bag) else value)
    bits: int = max(abs(value.numerator), value.denominator).bit_length()
    return bits


def _may_grow(term: Term) -> bool:
    """Whether the value can be so much larger than its operands that repeating this takes long."""
    if type(term) in (Apply, Binder):
        return type(term.sort) is not Named
    if type(term) is not Builtin or term.operator not in _GROWING:
        return False
    if is_number(term.sort) and term.operator in ("+", "-"):
        return sum(type(operand) is not Literal for operand in term.arguments) > 1
    return True


def _calls(
    pending: list[Term], members: frozenset[Symbol]
) -> Iterator[tuple[Symbol, tuple[Term, ...]]]:
    """Each use of one of these maps, with all its arguments."""
    while pending:
        term = pending.pop()
        head, arguments = spine(term)
        if type(head) is Symbol and head in members:
            yield head, arguments
            pending += arguments
        else:
            pending += children(term)
