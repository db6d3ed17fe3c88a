"""Writes values, and the sorts and terms in them, as one table of plain JSON.

An entry names its parts by their indices, which are lower. So nothing is nested or written twice:

    [(true, 7), (true, 7)]   ->   true, 7, ["tuple", 0, 1], ["tuple", 2, 2]

`docs/saving.md` lists the kinds of entry, and `value_reading` reads them.
"""

from collections.abc import Iterable, Mapping
from numbers import Rational
from typing import Any

from wms_symbolic.data.rewriting.routines import Routine
from wms_symbolic.data.values.representation import (
    Bag,
    Code,
    Complement,
    Comprehension,
    Function,
    Opaque,
    Value,
)
from wms_symbolic.errors import InputError
from wms_symbolic.language.trees.terms import (
    Apply,
    Arrow,
    Binder,
    Builtin,
    Container,
    Literal,
    Named,
    Symbol,
    Variable,
    Where,
)
from wms_symbolic.symbolic.saving.identities import Identity

_EXACT = 1 << 53  # below this, every reader of JSON holds a whole number exactly


def number_json(number: int) -> int | str:
    return number if -_EXACT < number < _EXACT else hex(number)


class ValueWriter:
    def __init__(self, identity: Identity) -> None:
        self.entries: list[object] = []
        self._token = identity.token
        self._indices: dict[object, int] = {}
        self._known: dict[int, int] = {}
        """By the address of an object, since Python takes `(True,)` for `(1,)`."""
        self._alive: list[object] = []

    def index(self, thing: Value) -> int:
        """Of a value, a sort or a term. Raises InputError for one that cannot be written."""
        if type(thing) is int:  # of which there may be millions
            return self._enter(thing, number_json(thing))
        index = self._known.get(id(thing))
        if index is None:
            entry: Any = ("tuple", *self.all(thing)) if type(thing) is tuple else self._entry(thing)
            index = self._enter(str(entry) if type(entry) is bool else entry, entry)
            self._known[id(thing)] = index
            self._alive.append(thing)
        return index

    def all(self, things: Iterable[Value]) -> list[int]:
        known, numbers, index = self._known.get, self._indices.get, self.index
        return [(numbers(x) if type(x) is int else known(id(x))) or index(x) for x in things]

    def _enter(self, key: object, entry: object) -> int:
        index = self._indices.setdefault(key, len(self.entries))
        if index == len(self.entries):
            self.entries.append(entry)
        return index

    def _entry(self, thing: Value) -> object:
        match thing:
            case None | bool():
                return thing
            case Rational():
                return "fraction", *self.all([thing.numerator, thing.denominator])
            case frozenset():
                kind = "complement" if type(thing) is Complement else "set"
                return kind, *sorted(self.all(thing))
            case Bag():
                return "bag", thing.level, *self._pairs(thing.counts)
            case Function() if thing.table:
                return "update", self.index(thing.base), *self._pairs(thing.table)
            case Function():
                return self._code(thing.code)
            case Comprehension():
                return "comprehension", self.index(thing.function)
            case Opaque() if thing.residue is None:
                return "opaque", *self.all([thing.symbol, *thing.arguments])
            case Opaque():
                term, cause = thing.residue.term, thing.residue.cause
                why = cause.message, cause.hint, cause.gave_up, cause.is_meant
                return "stuck", self._token(cause.at), thing.symbol.name, self.index(term), *why
        return self._syntax(thing)

    def _pairs(self, table: Mapping[Value, Value]) -> list[int]:
        pairs = sorted(zip(self.all(table), self.all(table.values()), strict=True))
        return [index for pair in pairs for index in pair]

    def _code(self, code: Code) -> object:
        if code.is_default:
            return "default", self.index(code.term.sort)
        if code.made is not None:
            return "partial", *self.all([code.made.symbol, *code.made.arguments])
        return "function", code.name, self.index(code.term)

    def _syntax(self, thing: Value) -> object:
        match thing:
            case Named(name):
                return "sort", name
            case Container(kind, element):
                return "container", kind, self.index(element)
            case Arrow(domain, codomain):
                return "arrow", *self.all([codomain, *domain])
            case Routine():
                return "equations", self.index(thing.symbol), len(thing.parameters)
            case Variable(name, sort):
                return "variable", name, self.index(sort)
            case Symbol(name, sort):
                return "symbol", name, self.index(sort)
            case Literal(value, sort):
                return "literal", *self.all([sort, value])
            case Apply(head, arguments, sort, at):
                return "apply", self._token(at), *self.all([sort, head, *arguments])
            case Builtin(operator, arguments, sort, at):
                return "builtin", self._token(at), operator, *self.all([sort, *arguments])
            case Binder(binds, variables, body, sort, at):
                return "binder", self._token(at), binds, *self.all([sort, body, *variables])
            case Where(variables, values, body, sort, at):
                return "where", self._token(at), *self.all([sort, body, *variables, *values])
        raise InputError("a state holds a function whose body cannot be written down")
