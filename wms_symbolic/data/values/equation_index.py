"""Finds the equations of each symbol, and tells which maps are recursive or have none."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from wms_symbolic.data.values.building import NUMBERS, is_number
from wms_symbolic.data.values.representation import Opaque
from wms_symbolic.graphs import reachable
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
        self._users = data.constructors.keys() - data.structs
        self._indices: dict[Symbol, int] = {}
        self._accessors: dict[Symbol | None, list[tuple[int, int | None]]] = {}
        for constructors in data.constructors.values():
            for index, (symbol, projections, recogniser) in enumerate(constructors):
                self._indices.setdefault(symbol, index)
                for field, named in [*enumerate(projections), (None, recogniser)]:
                    self._accessors.setdefault(named, []).append((index, field))
        self._by_symbol: dict[Symbol, list[Equation]] = {}
        # The builtins for which the model has equations of its own.
        self.completed: set[str] = set()
        for equation in data.equations:
            if type(left := equation.left) is Builtin and self._is_open(left):
                self.completed.add(left.operator)
                equation = equation._replace(
                    left=Apply(_symbol_of(left), left.arguments, left.sort)
                )
            if type(head := spine(equation.left)[0]) is Symbol:
                self._by_symbol.setdefault(head, []).append(equation)
        self._free = {s: index for s, index in self._indices.items() if s not in self._by_symbol}
        self._rewritten = {_result(s) for s in self._by_symbol if s in self._indices}
        self._undefined = set(data.maps).difference(self._by_symbol)
        plain = [symbol for symbol in self._undefined if type(_result(symbol)) is Named]
        self._uninterpreted = {symbol for symbol in plain if _result(symbol) != BOOL}
        self._callees: dict[Symbol, set[Symbol]] = {}
        self._reached: dict[Symbol, set[Symbol]] = {}

    def _is_open(self, left: Builtin) -> bool:
        """mCRL2's own equations come first, so a user's is asked only where those are stuck."""
        if not left.arguments:
            return False
        if left.operator not in ("==", "<", "<="):
            return left.operator not in ("if", "&&", "||", "=>")
        if self.is_users(left.arguments[0].sort):
            return True
        return not symbols([left]).issubset(self._indices)

    def is_users(self, sort: Sort) -> bool:
        """Whether it is a user's sort but no struct, so that only equations compare its values."""
        return type(sort) is Named and sort.name in self._users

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
        return self._indices.get(symbol)

    def free_constructor(self, term: Term) -> int | None:
        """The index of a constructor that no equation rewrites."""
        return self._free.get(term) if type(term) is Symbol else None

    def rewrites_constructors(self, sort: Sort) -> bool:
        return bool(self._rewritten) and sort in self._rewritten

    def accessors(self, symbol: Symbol) -> Sequence[tuple[int, int | None]]:
        """The constructor and field of each use as a projection; no field for a recogniser."""
        return self._accessors.get(symbol, ())

    @cached_property
    def _opaque_sorts(self) -> set[str]:
        names = {name for name, constructors in self.data.constructors.items() if not constructors}
        names.update([s.name for s in map(_result, self._uninterpreted) if type(s) is Named])
        return names if names.isdisjoint(NUMBERS) else names.union(NUMBERS)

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
            callers = reachable(symbol, self._called_by)
            self._reached[symbol] = {called for one in callers for called in self._called_by(one)}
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
