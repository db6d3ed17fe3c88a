"""Stuck terms that a model only passes on.

A protocol may send `head([])` to a receiver that never looks at it, and mCRL2 then counts states
that hold this term. So where a step's result is a stuck term, it becomes an opaque value. Compiled
code never sees one: a call with one among its arguments goes to the interpreter, where it is stuck
again, and is reported with its first cause if anything needs it.

A label can show any stuck term. A state cannot hold one that is wrapped anew at each step, as in
`P(tail(l))`, or a slip would make the state space infinite rather than give an error.
"""

from collections.abc import Callable, Iterable

from wms_symbolic.data.values.building import is_operation, sort_name
from wms_symbolic.data.values.representation import Function, Opaque, Value
from wms_symbolic.data.values.sort_values import CARRIED, Sorts
from wms_symbolic.data.values.stuck import Residue, Stuck, assembled, error_for
from wms_symbolic.data.values.value_text import term_text
from wms_symbolic.language.trees.terms import Builtin, Literal, Named, Symbol, Term
from wms_symbolic.language.trees.traversal import children, spine, subterms

_LONGEST_TEXT = 1000

# How many operations a state may hold around a map without equations, or in a stuck `if`.
_MOST_OPERATIONS = 8

# So many terms around a map without equations may be longer. A larger limit on each term would not
# do, since the number of terms can double with each operation.
_MOST_LONG_TERMS = 1000


class Carrier:
    """`passed`, `stored` and `shown` make the interpreter's result a value, or raise Stuck."""

    def __init__(self, sorts: Sorts) -> None:
        self._sorts = sorts
        self._long: set[Term] = set()

    @property
    def is_active(self) -> bool:
        """Whether any stuck term has been carried."""
        return CARRIED in self._sorts.arisen

    def passed(self, result: Value) -> Value:
        """Its stuck terms must have been carried to here."""
        return self._pack(result, lambda residue: residue.carried is not None)

    def stored(self, result: Value) -> Value:
        return self._pack(result, self._may_be_stored)

    def shown(self, result: Value) -> Value:
        return self._pack(result, lambda _: True)

    def _pack(self, result: Value, accepts: Callable[[Residue], bool]) -> Value:
        if type(result) is not Residue:
            return result
        if result.parts is not None:
            try:
                return _mapped(result.parts, lambda part: self._pack(part, accepts))
            except Stuck as stuck:
                raise error_for(Residue(None, stuck.residue.cause, result.parts)) from None
        if result.term is not None and accepts(result):
            if result.carried is not None:
                return result.carried
            text = term_text(self._sorts, result.term)
            if len(text) <= _LONGEST_TEXT:
                kept = result.at(result.cause.at)
                kept.carried = Opaque(Symbol(text, result.term.sort, result.cause.at), (), kept)
                self._sorts.arisen.add(CARRIED)
                return kept.carried
        raise error_for(result) from None

    def _may_be_stored(self, residue: Residue) -> bool:
        """After a slip: no container, and a number or Boolean only as it first got stuck."""
        term = residue.term
        assert term is not None
        is_short = _operations(term) <= _MOST_OPERATIONS
        if sort_name(term.sort) in self._sorts.equations.data.constructors:
            return is_short or not any(is_operation(part, "if") for part in subterms(term))
        if residue.cause.is_meant and not is_short and len(self._long) < _MOST_LONG_TERMS:
            self._long.add(term)
        if residue.cause.is_meant and (is_short or term in self._long):
            return True
        head, arguments = spine(term)
        if type(term) is Builtin:
            arguments = term.arguments
        is_field = type(head) is Symbol and bool(self._sorts.equations.accessors(head))
        is_first = all(type(argument) is Literal for argument in arguments)
        return type(term.sort) is Named and (is_field or is_first)

    def unpack(self, value: Value) -> Value:
        """The value for the interpreter: a Residue if it holds a carried term."""
        return _unpacked(value) if self.is_active and carries((value,)) else value


def carries(values: Iterable[Value]) -> bool:
    for value in values:
        kind = type(value)
        if kind is Opaque:
            if value.residue is not None:
                return True
        elif (kind is tuple and carries(value)) or (
            kind is Function and carries(value.table.values())
        ):
            return True
    return False


def _unpacked(value: Value) -> Value:
    if type(value) is tuple or type(value) is Function:
        return assembled(_mapped(value, _unpacked))
    return (value.residue or value) if type(value) is Opaque else value


def _mapped(parts: Value, change: Callable[[Value], Value]) -> Value:
    if type(parts) is Function:
        return Function(parts.code, {key: change(part) for key, part in parts.table.items()})
    return tuple([change(part) for part in parts])


def _operations(term: Term) -> int:
    return sum(bool(children(part)) for part in subterms(term))
