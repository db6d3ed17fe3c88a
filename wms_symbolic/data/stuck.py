"""Terms that have no value.

Compiled code is strict, and lets Python's own exceptions signal a stuck term. The interpreter then
evaluates the same call again with residues as values, and so finds out whether the stuck term
matters, and what to tell the user.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from wms_symbolic.data.values import OpaqueError, Value
from wms_symbolic.errors import EvaluationError, Position
from wms_symbolic.language.terms import Apply, Builtin, Literal, Term
from wms_symbolic.language.traversal import children, with_children


class Cause(NamedTuple):
    """`at` is provisional for a map's own failure, until a caller gives the place of the call.

    `gave_up` is for a term that may well have a value, which the tool cannot find.
    """

    message: str
    at: Position
    hint: str | None = None
    provisional: bool = False
    gave_up: bool = False


class Residue:
    """What is left of a stuck term, and the innermost cause.

    A list or constructor value that is stuck only in places has them in `parts`, a tuple laid out
    like the value.
    """

    __slots__ = ("cause", "parts", "term")

    def __init__(self, term: Term | None, cause: Cause, parts: Value = None) -> None:
        self.term = term
        self.cause = cause
        self.parts = parts


class Stuck(EvaluationError):
    """A term has no value. That is no error yet if its context does not need one."""

    def __init__(self, residue: Residue) -> None:
        super().__init__(*residue.cause[:3])
        self.residue = residue


class GaveUp(Stuck):
    """The tool cannot find a term's value: a variable is unbounded, or a comparison too hard."""


def error_for(residue: Residue) -> Stuck:
    return GaveUp(residue) if residue.cause.gave_up else Stuck(residue)


# What compiled code raises for a stuck term: an index out of range, a zero divisor, arithmetic on
# an uninterpreted value, or a field read from the wrong constructor.
FAULTS = (Stuck, OpaqueError, LookupError, ZeroDivisionError, TypeError, AttributeError)


def fail() -> NoReturn:
    """Signals that the operation at hand has no value."""
    raise LookupError


def demand(result: Value) -> Value:
    """The value that the interpreter found; raises Stuck if it found none."""
    if type(result) is Residue:
        raise error_for(result) from None
    return result


def assembled(parts: tuple[Value, ...]) -> Value:
    """The list or constructor value with these parts, of which some may be stuck."""
    for part in parts:
        if type(part) is Residue:
            return Residue(None, part.cause, parts)
    return parts


def term_of(value: Value, place: Term) -> Term | None:
    return value.term if type(value) is Residue else Literal(value, place.sort)


def blocked(term: Apply | Builtin, values: Sequence[Value]) -> Residue:
    """The residue of an operation that needs a stuck argument."""
    cause = next(value.cause for value in values if type(value) is Residue)
    terms = list(map(term_of, values, children(term)))
    return Residue(None if None in terms else with_children(term, [t for t in terms if t]), cause)


def identical(a: Value, b: Value) -> bool:
    if type(a) is not Residue or type(b) is not Residue:
        return bool(a == b)
    if a.parts and b.parts:
        return len(a.parts) == len(b.parts) and all(map(identical, a.parts, b.parts))
    return a is b or (a.term is not None and a.term == b.term)


def differ(a: Value, b: Value) -> bool:
    """Whether the parts that are not stuck tell two values apart."""
    if type(a) is not Residue and type(b) is not Residue:
        return bool(a != b)
    a, b = (value.parts if type(value) is Residue else value for value in (a, b))
    return a is not None and b is not None and (len(a) != len(b) or any(map(differ, a, b)))
