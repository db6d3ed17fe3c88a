"""Stuck terms that a model only passes on.

A protocol may send `head([])` to a receiver that never looks at it, and mCRL2 then counts states
that hold this term. So where a step's result is a stuck term, it becomes an opaque value. Compiled
code never sees one: a call with one among its arguments goes to the interpreter, where it is stuck
again, and is reported with its first cause if anything needs it.

A number or a Boolean is carried only as it first got stuck: computing on from there needs its
value. Containers and functions are never carried.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from wms_symbolic.data.building import sort_name, spine
from wms_symbolic.data.stuck import Residue, assembled, demand, error_for
from wms_symbolic.data.values import Opaque, Value
from wms_symbolic.language.terms import Builtin, Literal, Named, Symbol, Term

if TYPE_CHECKING:
    from wms_symbolic.data.evaluator import Evaluator

# A stuck term that is wrapped anew at each step would make the state space infinite.
_LONGEST_TEXT = 1000


class Carrier:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.is_active = False
        self._residues: dict[Opaque, Residue] = {}

    def pack(self, result: Value, may_be_new: bool = False) -> Value:
        """The interpreter's result as a value. Raises Stuck for what cannot be carried."""
        if type(result) is not Residue:
            return result
        if result.parts is not None:
            return tuple([self.pack(part, may_be_new) for part in result.parts])
        term = result.term
        if term is not None and self._may_be_carried(term):
            text = self._evaluator.term_text(term)
            value = Opaque(Symbol(text, term.sort, result.cause.at), ())
            if value not in self._residues and may_be_new and len(text) <= _LONGEST_TEXT:
                self._residues[value] = result
                self.is_active = True
            if value in self._residues:
                return value
        raise error_for(result) from None

    def _may_be_carried(self, term: Term) -> bool:
        if sort_name(term.sort) in self._evaluator.data.constructors:
            return True
        head, arguments = spine(term)
        if type(term) is Builtin:
            arguments = term.arguments
        is_field = type(head) is Symbol and bool(self._evaluator.equations.accessors(head))
        is_first = all(type(argument) is Literal for argument in arguments)
        return type(term.sort) is Named and (is_field or is_first)

    def unpack(self, value: Value) -> Value:
        """The value for the interpreter: a Residue if it holds a carried term."""
        if not self.is_active:
            return value
        if type(value) is tuple:
            return assembled(tuple([self.unpack(part) for part in value]))
        return self._residues.get(value, value) if type(value) is Opaque else value

    def demand(self, value: Value) -> None:
        """Raises Stuck if the value holds a carried term."""
        demand(self.unpack(value))

    def carries(self, values: Iterable[Value]) -> bool:
        for value in values:
            kind = type(value)
            if self.carries(value) if kind is tuple else kind is Opaque and value in self._residues:
                return True
        return False
