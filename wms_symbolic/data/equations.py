"""The equations of each symbol, and what follows from them without lowering any."""

from __future__ import annotations

from functools import cached_property

from wms_symbolic.data.building import NUMBERS, domain_of, spine
from wms_symbolic.language.terms import (
    BOOL,
    Apply,
    Arrow,
    Builtin,
    DataSpecification,
    Equation,
    Named,
    Sort,
    Symbol,
    Term,
)
from wms_symbolic.language.traversal import children


class Equations:
    def __init__(self, data: DataSpecification) -> None:
        self._data = data
        self._by_symbol: dict[Symbol, list[Equation]] = {}
        self._callees: dict[Symbol, set[Symbol]] = {}
        for equation in data.equations:
            left = equation.left
            if type(left) is Builtin:
                # mCRL2's own equations come first, so only comparisons of `cons` sorts are open.
                if not self._is_open_comparison(left):
                    continue
                left = Apply(
                    self.comparison(left.operator, left.arguments[0].sort), left.arguments, BOOL
                )
                equation = equation._replace(left=left)
            head = spine(left)[0]
            if type(head) is Symbol:
                self._by_symbol.setdefault(head, []).append(equation)

    def _is_open_comparison(self, term: Builtin) -> bool:
        if term.operator not in ("==", "<", "<="):
            return False
        sort = term.arguments[0].sort
        data = self._data
        return (
            type(sort) is Named and sort.name in data.constructors and sort.name not in data.structs
        )

    def comparison(self, operator: str, sort: Sort) -> Symbol:
        """The symbol under which a user's equations for `==`, `<` or `<=` are kept."""
        return Symbol(operator, Arrow((sort, sort), BOOL))

    def of(self, symbol: Symbol) -> list[Equation]:
        return self._by_symbol.get(symbol, [])

    def constructor(self, symbol: Symbol) -> int | None:
        """The index of a constructor in its sort."""
        sort = symbol.sort.codomain if type(symbol.sort) is Arrow else symbol.sort
        if type(sort) is Named:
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
        for name, constructors in self._data.constructors.items():
            for index, (symbol, _, _) in enumerate(constructors):
                found.setdefault((name, symbol.name), []).append((index, symbol))
        return found

    @cached_property
    def _rewritten(self) -> set[Sort]:
        return {_result(s) for s in self._by_symbol if self.constructor(s) is not None}

    def rewrites_constructors(self, sort: Sort) -> bool:
        return bool(self._rewritten) and sort in self._rewritten

    def accessors(self, symbol: Symbol) -> list[tuple[int, int | None]]:
        """The constructor and field of each use as a projection; no field for a recogniser."""
        domain = domain_of(symbol.sort)
        if len(domain) != 1 or type(domain[0]) is not Named:
            return []
        found: list[tuple[int, int | None]] = []
        for index, constructor in enumerate(self._data.constructors.get(domain[0].name, ())):
            for field, named in [
                *enumerate(constructor.projections),
                (None, constructor.recogniser),
            ]:
                if named is not None and named.name == symbol.name and named == symbol:
                    found.append((index, field))
        return found

    @cached_property
    def _uninterpreted(self) -> set[Symbol]:
        return {
            symbol
            for symbol in self._data.maps
            if symbol not in self._by_symbol
            and type(_result(symbol)) is Named
            and _result(symbol) != BOOL
        }

    @cached_property
    def _opaque_sorts(self) -> set[str]:
        names = {name for name, constructors in self._data.constructors.items() if not constructors}
        names.update([s.name for s in map(_result, self._uninterpreted) if type(s) is Named])
        return names if names.isdisjoint(NUMBERS) else names.union(NUMBERS)

    def may_be_opaque(self, sort: Sort) -> bool:
        return type(sort) is Named and sort.name in self._opaque_sorts

    def is_opaque(self, symbol: Symbol) -> bool:
        """Whether an application that no equation reduces is a value."""
        result = _result(symbol)
        abstract = type(result) is Named and self._data.constructors.get(result.name) == ()
        return (abstract and not self.accessors(symbol)) or symbol in self._uninterpreted

    @cached_property
    def _function_patterns(self) -> set[tuple[Symbol, int]]:
        found = set()
        pending = [p for equation in self._data.equations for p in spine(equation.left)[1]]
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
        seen: set[Symbol] = set()
        pending = [symbol]
        while pending and symbol not in seen:
            new = self._called_by(pending.pop()) - seen
            seen |= new
            pending += new
        return symbol in seen

    def _called_by(self, symbol: Symbol) -> set[Symbol]:
        if symbol not in self._callees:
            found = set()
            pending = [part for e in self.of(symbol) for part in (e.condition, e.right)]
            while pending:
                term = pending.pop()
                if type(term) is Symbol:
                    found.add(term)
                else:
                    pending += children(term)
            self._callees[symbol] = found & self._by_symbol.keys()
        return self._callees[symbol]


def _result(symbol: Symbol) -> Sort:
    return symbol.sort.codomain if type(symbol.sort) is Arrow else symbol.sort
