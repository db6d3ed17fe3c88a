"""Terms that have no value.

Compiled code is strict, and lets Python's own exceptions signal a stuck term. The interpreter then
evaluates the same call again with residues as values, and so finds out whether the stuck term
matters, and what to tell the user.
"""

from __future__ import annotations

from typing import NamedTuple, NoReturn

from wms_symbolic.data.values import OpaqueError, Value
from wms_symbolic.errors import EvaluationError, Position
from wms_symbolic.language.terms import Term


class Cause(NamedTuple):
    """`at` is provisional for a map's own failure, until a caller gives the place of the call."""

    message: str
    at: Position
    hint: str | None = None
    provisional: bool = False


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


# What compiled code raises for a stuck term: an index out of range, a zero divisor, arithmetic on
# an uninterpreted value, or a field read from the wrong constructor.
FAULTS = (Stuck, OpaqueError, LookupError, ZeroDivisionError, TypeError, AttributeError)


def fail() -> NoReturn:
    """Signals that the operation at hand has no value."""
    raise LookupError


def demand(result: Value) -> Value:
    """The value that the interpreter found; raises Stuck if it found none."""
    if type(result) is Residue:
        raise Stuck(result) from None
    return result


def assembled(parts: tuple[Value, ...]) -> Value:
    """The list or constructor value with these parts, of which some may be stuck."""
    for part in parts:
        if type(part) is Residue:
            return Residue(None, part.cause, parts)
    return parts
