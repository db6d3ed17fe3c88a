"""Stuck terms: those that have no value, such as `head([])`.

Compiled code is strict, and stops with an exception at a stuck term. The interpreter then evaluates
the same call again with residues as values, and so finds out whether the stuck term matters, and
what to tell the user.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from wms_symbolic.data.values.representation import Function, NoValue, Value
from wms_symbolic.errors import NOWHERE, EvaluationError, Position
from wms_symbolic.language.trees.terms import Term


class Cause(NamedTuple):
    """`at` is provisional for a map's own failure, until a caller gives the place of the call.

    `gave_up` is for a term that may well have a value, which the tool cannot find. `is_meant` is
    for a map that has no equation at all, as opposed to a slip such as `head([])`.
    """

    message: str
    at: Position
    hint: str | None = None
    provisional: bool = False
    gave_up: bool = False
    is_meant: bool = False


class Residue:
    """What is left of a stuck term, and the innermost cause.

    A list, constructor value or function that is stuck only in places has them in `parts`, which is
    laid out like the value. Otherwise `operands` may have the results of the term's arguments.
    `carried` is the value that holds the term in a state or label.
    """

    __slots__ = ("carried", "cause", "operands", "parts", "term")

    def __init__(
        self, term: Term | None, cause: Cause, parts: Value = None, operands: Sequence[Value] = ()
    ) -> None:
        self.term = term
        self.cause = cause
        self.parts = parts
        self.operands = operands
        self.carried: Value = None

    def at(self, position: Position) -> Residue:
        """With this as the final place of its cause."""
        cause = self.cause._replace(at=position, provisional=False)
        return Residue(self.term, cause, self.parts, self.operands)


DEAD = Residue(None, Cause("the variable is not in use", NOWHERE))
"""Stands for an agent's variable at a control point where that is not live."""


class Stuck(EvaluationError):
    """A term has no value. That is no error yet if its context does not need one."""

    def __init__(self, residue: Residue) -> None:
        super().__init__(*residue.cause[:3])
        self.residue = residue


class GaveUp(Stuck):
    """The tool cannot find a term's value: a variable is unbounded, or a comparison too hard."""


def error_for(residue: Residue) -> Stuck:
    return GaveUp(residue) if residue.cause.gave_up else Stuck(residue)


# What an operation raises where it has no value. Any other exception is a bug.
FAULTS = (Stuck, NoValue)

# Compiled code indexes and divides without a test. These only send it to the interpreter, which
# does test: so a bug that raises one of them raises it again there, and is not caught.
RETRIED = (*FAULTS, LookupError, ZeroDivisionError)


def fail() -> NoReturn:
    """Signals that the operation at hand has no value."""
    raise NoValue("a term has no value")


def demand(result: Value) -> Value:
    """The value that the interpreter found; raises Stuck if it found none."""
    if type(result) is Residue:
        raise error_for(result) from None
    return result


def assembled(parts: tuple[Value, ...] | Function) -> Value:
    """The list, constructor value or function with these parts, of which some may be stuck."""
    for part in parts.table.values() if isinstance(parts, Function) else parts:
        if type(part) is Residue:
            return Residue(None, part.cause, parts)
    return parts
