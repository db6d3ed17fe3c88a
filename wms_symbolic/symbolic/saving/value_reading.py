"""Reads the table of `value_writing`, and tests that a value is one of a sort.

    true, 7, ["tuple", 0, 1]   ->   True, 7, (True, 7)

An entry is only ever data: it can name the model's maps and mCRL2's operators, and nothing else.
A wrong one raises Damaged, or the error that Python has for a wrong type, index or length.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from numbers import Rational
from typing import Any, TypeVar, get_args

from wms_symbolic.data.operations.closures import Closure
from wms_symbolic.data.values.building import is_bool, is_number
from wms_symbolic.data.values.representation import (
    Bag,
    Complement,
    Comprehension,
    Function,
    Opaque,
    Value,
    whole,
)
from wms_symbolic.data.values.sort_values import CARRIED, COMPLEMENT, COMPREHENSION, LAMBDA, OPAQUE
from wms_symbolic.data.values.stuck import Cause, Residue
from wms_symbolic.language.trees import terms
from wms_symbolic.language.trees.terms import Arrow, Container, Sort, Symbol, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.symbolic.saving.identities import Identity
from wms_symbolic.symbolic.saving.snapshots import Damaged, need

_Kind = TypeVar("_Kind")

_OPERATOR = re.compile(r"@?[A-Za-z][A-Za-z0-9_]*|[-+*/<>=!&|#.]{1,2}")
_MISFIT = "a value does not fit its sort"


def typed(thing: object, kind: type[_Kind]) -> _Kind:
    if type(thing) is not kind:
        raise Damaged("its description has an entry of a wrong type")
    return thing


def read_number(number: object) -> int:
    return int(number, 16) if type(number) is str else typed(number, int)


class ValueReader:
    def __init__(self, identity: Identity, entries: Iterable[Any]) -> None:
        self._position = identity.position
        self._evaluator = identity.network.evaluator
        self._doubts = self._evaluator.doubts
        self._tests: dict[Sort, Callable[[Value], None]] = {}
        self.table: dict[int, Value] = {}
        table, part = self.table, self.table.__getitem__
        for index, entry in enumerate(entries):
            if type(entry) is int:
                table[index] = entry
            elif type(entry) is not list:
                table[index] = entry if entry is None or type(entry) is bool else read_number(entry)
            elif entry[0] == "tuple":
                table[index] = tuple(map(part, entry[1:]))
            else:
                table[index] = self._value(entry)

    def all(self, indices: Iterable[int]) -> list[Value]:
        return list(map(self.table.__getitem__, indices))

    def sort(self, index: int) -> Sort:
        sort: Sort = self.table[index]
        need(isinstance(sort, get_args(Sort)), "a sort is wrong")
        return sort

    def confirm(self, values: Collection[Value], sort: Sort) -> None:
        """Raises Damaged unless all are of this sort."""
        if not (is_number(sort) and set(map(type, values)) <= {int}):
            any(map(self._test(sort), values))

    def _test(self, sort: Sort) -> Callable[[Value], None]:
        """It gives None or raises, so `any` runs it on all. It looks at an object only once."""
        if sort not in self._tests:
            seen: set[int] = set()

            def tested(value: Value) -> None:
                if id(value) not in seen:
                    if not fits(value) and type(value) is not Opaque:
                        raise Damaged(_MISFIT)
                    seen.add(id(value))

            self._tests[sort] = tested
            fits = self._fits(sort)
        return self._tests[sort]

    def _fits(self, sort: Sort) -> Callable[[Value], object]:
        sorts = self._evaluator.sorts
        if isinstance(sort, Container):
            element = self._test(sort.element)
            kinds = {"L": (tuple,), "S": (frozenset, Complement), "B": (Bag,)}
            listed, is_open = kinds[sort.kind.removeprefix("F")[0]], sort.kind != "List"
            return lambda v: (
                not any(map(element, v))
                if type(v) in listed
                else is_open and type(v) is Comprehension
            )
        if isinstance(sort, Arrow):
            entry = self._test(sort.codomain)
            return lambda v: type(v) is Function and not any(map(entry, v.table.values()))
        if is_bool(sort):
            return lambda v: type(v) is bool
        if is_number(sort):
            return lambda v: type(v) is int or (sort.name == "Real" and isinstance(v, Rational))
        count = len(sorts.constructors(sort))
        if sorts.is_enumeration(sort):
            return lambda v: type(v) is int and 0 <= v < count
        fields = {index: [*map(self._test, sorts.fields(sort, index))] for index in range(count)}

        def is_made(value: Value) -> bool:
            if type(value) is not tuple:
                return False
            for test, field in zip(fields[value[0]], value[1:], strict=True):
                test(field)
            return True

        return is_made

    def _value(self, entry: list[Any]) -> Value:
        evaluator, table = self._evaluator, self.table
        match entry:
            case ["fraction", *parts]:
                from fractions import Fraction

                return whole(Fraction(*[typed(part, int) for part in self.all(parts)]))
            case ["set", *elements]:
                return frozenset(self.all(elements))
            case ["complement", *elements]:
                self._doubts.add(COMPLEMENT)
                return Complement(self.all(elements))
            case ["bag", int(level), *pairs]:
                self._doubts.update([COMPLEMENT] if level else [])
                return Bag([(e, typed(n, int)) for e, n in self._pairs(pairs)], level)
            case ["update", base, *pairs]:
                return Function(typed(table[base], Function).code, dict(self._pairs(pairs)))
            case ["default", sort]:
                return evaluator.tabulated(typed(table[sort], Arrow), ())
            case ["partial", symbol, *given]:
                routine = evaluator.interpreter.routines[
                    typed(self.table[symbol], Symbol), len(given)
                ]
                return typed(routine.perform(*self.all(given)), Function)
            case ["function", str() | None as name, term]:
                return self._function(typed(table[term], terms.Binder), name)
            case ["comprehension", function]:
                self._doubts.add(COMPREHENSION)
                return Comprehension(typed(table[function], Function))
            case ["opaque", symbol, *arguments]:
                self._doubts.add(OPAQUE)
                return Opaque(typed(table[symbol], Symbol), tuple(self.all(arguments)))
            case ["stuck", token, str(text), term, str(why), str() | None as hint, gave_up, meant]:
                self._doubts.add(CARRIED)
                at, (stuck,) = self._position(token), self._terms([term])
                residue = Residue(stuck, Cause(why, at, hint, False, bool(gave_up), bool(meant)))
                residue.carried = Opaque(Symbol(text, stuck.sort, at), (), residue)
                return residue.carried
        return self._syntax(entry)

    def _pairs(self, indices: Sequence[int]) -> Iterable[tuple[Value, Value]]:
        return zip(self.all(indices[::2]), self.all(indices[1::2]), strict=True)

    def _function(self, term: terms.Binder, name: str | None) -> Function:
        need(not free_variables(term), "a function has a free variable")
        self._doubts.add(LAMBDA)
        closure = Closure(self._evaluator.operations.closures.site(term, name), ())
        closure.term = term  # which is simplified already, and tells which functions are the same
        return closure.function

    def _syntax(self, entry: list[Any]) -> Value:
        sort, at = self.sort, self._position
        match entry:
            case ["sort", str(name)]:
                return terms.Named(name)
            case ["container", "List" | "Set" | "FSet" | "Bag" | "FBag" as kind, element]:
                return Container(kind, sort(element))
            case ["arrow", codomain, *domain]:
                return Arrow(tuple(map(sort, domain)), sort(codomain))
            case ["equations", symbol, int(count)]:
                return self._evaluator.interpreter.routines[
                    typed(self.table[symbol], Symbol), count
                ]
            case ["variable", str(name), of]:
                return Variable(name, sort(of))
            case ["symbol", str(name), of]:
                return self._symbols.get(Symbol(name, sort(of))) or Symbol(name, sort(of))
            case ["literal", of, value]:
                return terms.Literal(self.table[value], sort(of))
            case ["apply", token, of, *parts]:
                head, *arguments = self._terms(parts)
                return terms.Apply(head, tuple(arguments), sort(of), at(token))
            case ["builtin", token, str(operator), of, *parts] if _OPERATOR.fullmatch(operator):
                return terms.Builtin(operator, self._terms(parts), sort(of), at(token))
            case ["binder", token, "lambda" | "forall" | "exists" | "set" | "bag" as k, of, *parts]:
                (body,), bound = self._terms(parts[:1]), self._variables(parts[1:])
                return terms.Binder(k, bound, body, sort(of), at(token))
            case ["where", token, of, inner, *parts]:
                half = len(parts) // 2
                body, *values = self._terms([inner, *parts[half:]])
                return terms.Where(
                    self._variables(parts[:half]), (*values,), body, sort(of), at(token)
                )
        raise Damaged("its description has a value of an unknown kind")

    def _terms(self, indices: Sequence[int]) -> tuple[Term, ...]:
        found = self.all(indices)
        need(all(isinstance(term, get_args(Term)) for term in found), "a term is wrong")
        return tuple(found)

    def _variables(self, indices: Sequence[int]) -> tuple[Variable, ...]:
        return tuple([typed(variable, Variable) for variable in self.all(indices)])

    @cached_property
    def _symbols(self) -> dict[Symbol, Symbol]:
        """The model's own, which have positions for messages."""
        data = self._evaluator.data
        made = [c for constructors in data.constructors.values() for c in constructors]
        symbols = [*data.maps, *(s for c in made for s in (c.symbol, c.recogniser, *c.projections))]
        return {symbol: symbol for symbol in symbols if symbol is not None}
