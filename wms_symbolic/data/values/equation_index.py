"""Finds the equations of each symbol, and tells which maps are recursive or have none."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from wms_symbolic.data.values.building import NUMBERS, is_number
from wms_symbolic.data.values.representation import Opaque
from wms_symbolic.language.trees.terms import (
    BOOL,
    REAL,
    Apply,
    Arrow,
    Builtin,
    DataSpecification,
    Equation,
    Literal,
    Named,
    Sort,
    Symbol,
    Term,
)
from wms_symbolic.language.trees.traversal import children, spine, subterms


class Equations:
    def __init__(self, data: DataSpecification) -> None:
        self.data = data
        self._by_symbol: dict[Symbol, list[Equation]] = {}
        self._callees: dict[Symbol, set[Symbol]] = {}
        self._reached: dict[Symbol, set[Symbol]] = {}
        # The builtins for which the model has equations of its own.
        self.completed: set[str] = set()
        for equation in data.equations:
            left = equation.left
            if type(left) is Builtin:
                if not self._is_open(left):
                    continue
                self.completed.add(left.operator)
                left = Apply(_symbol_of(left), left.arguments, left.sort)
                equation = equation._replace(left=left)
            head = spine(left)[0]
            if type(head) is Symbol:
                self._by_symbol.setdefault(head, []).append(equation)

    def _is_open(self, left: Builtin) -> bool:
        """mCRL2's own equations come first, so a user's is asked only where those are stuck."""
        if not left.arguments:
            return False
        if left.operator not in ("==", "<", "<="):
            return left.operator not in ("if", "&&", "||", "=>")
        if self.is_users(left.arguments[0].sort):
            return True
        return any(self.constructor(symbol) is None for symbol in symbols([left]))

    def is_users(self, sort: Sort) -> bool:
        """Whether it is a user's sort but no struct, so that only equations compare its values."""
        data = self.data
        return (
            type(sort) is Named and sort.name in data.constructors and sort.name not in data.structs
        )

    def comparison(self, operator: str, sort: Sort) -> Symbol:
        """The symbol under which a user's equations for `==`, `<` or `<=` are kept."""
        return Symbol(operator, Arrow((_widest(sort), _widest(sort)), BOOL))

    def completion(self, term: Builtin) -> Symbol | None:
        """The symbol under which a user's equations for this builtin are kept, if there are any."""
        if term.operator not in self.completed:
            return None
        symbol = _symbol_of(term)
        return symbol if symbol in self._by_symbol else None

    def of(self, symbol: Symbol) -> list[Equation]:
        return self._by_symbol.get(symbol, [])

    def constructor(self, symbol: Symbol) -> int | None:
        """The index of a constructor in its sort."""
        if type(sort := _result(symbol)) is Named:
            for index, declared in self._constructors.get((sort.name, symbol.name), ()):
                if declared is symbol or declared == symbol:
                    return index
        return None

    def free_constructor(self, term: Term) -> int | None:
        """The index of a constructor that no equation rewrites."""
        if type(term) is not Symbol:
            return None
        index = self.constructor(term)
        return None if index is None or (self._rewritten and term in self._by_symbol) else index

    @cached_property
    def _constructors(self) -> dict[tuple[str, str], list[tuple[int, Symbol]]]:
        found: dict[tuple[str, str], list[tuple[int, Symbol]]] = {}
        for name, constructors in self.data.constructors.items():
            for index, (symbol, _, _) in enumerate(constructors):
                found.setdefault((name, symbol.name), []).append((index, symbol))
        return found

    @cached_property
    def _rewritten(self) -> set[Sort]:
        return {_result(s) for s in self._by_symbol if self.constructor(s) is not None}

    def rewrites_constructors(self, sort: Sort) -> bool:
        return bool(self._rewritten) and sort in self._rewritten

    def accessors(self, symbol: Symbol) -> Sequence[tuple[int, int | None]]:
        """The constructor and field of each use as a projection; no field for a recogniser."""
        return self._accessors.get(symbol, ())

    @cached_property
    def _accessors(self) -> dict[Symbol | None, list[tuple[int, int | None]]]:
        found: dict[Symbol | None, list[tuple[int, int | None]]] = {}
        for constructors in self.data.constructors.values():
            for index, (_, projections, recogniser) in enumerate(constructors):
                for field, named in [*enumerate(projections), (None, recogniser)]:
                    found.setdefault(named, []).append((index, field))
        return found

    @cached_property
    def _uninterpreted(self) -> set[Symbol]:
        return {s for s in self._undefined if type(_result(s)) is Named and _result(s) != BOOL}

    @cached_property
    def _opaque_sorts(self) -> set[str]:
        names = {name for name, constructors in self.data.constructors.items() if not constructors}
        names.update([s.name for s in map(_result, self._uninterpreted) if type(s) is Named])
        return names if names.isdisjoint(NUMBERS) else names.union(NUMBERS)

    @cached_property
    def _undefined(self) -> set[Symbol]:
        return set(self.data.maps).difference(self._by_symbol)

    def shows_unknown(self, term: Term) -> bool:
        """Whether the term is a map without any equation, or a call of one."""
        if type(term) is Literal:
            return type(term.value) is Opaque
        return type(head := spine(term)[0]) is Symbol and head in self._undefined

    def may_be_opaque(self, sort: Sort) -> bool:
        return type(sort) is Named and sort.name in self._opaque_sorts

    def is_opaque(self, symbol: Symbol) -> bool:
        """Whether an application that no equation reduces is a value."""
        result = _result(symbol)
        abstract = type(result) is Named and self.data.constructors.get(result.name) == ()
        return (abstract and not self.accessors(symbol)) or symbol in self._uninterpreted

    @cached_property
    def _function_patterns(self) -> set[tuple[Symbol, int]]:
        found = set()
        pending = [p for equation in self.data.equations for p in spine(equation.left)[1]]
        while pending:
            pattern = pending.pop()
            head, arguments = spine(pattern)
            if type(head) is Symbol and type(pattern.sort) is Arrow:
                found.add((head, len(arguments)))
            pending += arguments or children(pattern)
        return found

    def is_function_pattern(self, symbol: Symbol, count: int) -> bool:
        """Whether a pattern matches the function that the symbol gives for `count` arguments."""
        return (symbol, count) in self._function_patterns

    def is_recursive(self, symbol: Symbol) -> bool:
        return symbol in self.reached_from(symbol)

    def reached_from(self, symbol: Symbol) -> set[Symbol]:
        """The maps with equations that a call may lead to."""
        if symbol not in self._reached:
            seen: set[Symbol] = set()
            pending = [symbol]
            while pending:
                new = self._called_by(pending.pop()) - seen
                seen |= new
                pending += new
            self._reached[symbol] = seen
        return self._reached[symbol]

    def _called_by(self, symbol: Symbol) -> set[Symbol]:
        if symbol not in self._callees:
            found = symbols([part for e in self.of(symbol) for part in (e.condition, e.right)])
            self._callees[symbol] = found & self._by_symbol.keys()
        return self._callees[symbol]


def symbols(terms: Iterable[Term]) -> set[Symbol]:
    return {part for term in terms for part in subterms(term) if type(part) is Symbol}


def _widest(sort: Sort) -> Sort:
    return REAL if is_number(sort) else sort


def _symbol_of(term: Builtin) -> Symbol:
    domain = tuple([_widest(argument.sort) for argument in term.arguments])
    return Symbol(term.operator, Arrow(domain, term.sort))


def _result(symbol: Symbol) -> Sort:
    return symbol.sort.codomain if type(symbol.sort) is Arrow else symbol.sort
