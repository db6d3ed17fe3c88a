"""A sort's constructors, size, values and default, and how far its values can be compared."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations, count, product
from typing import Protocol

from wms_symbolic.data.values.building import NUMBERS, applied, sort_name
from wms_symbolic.data.values.equation_index import Equations
from wms_symbolic.data.values.representation import Bag, Function, Opaque, Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import (
    Arrow,
    Constructor,
    Container,
    Literal,
    Named,
    Sort,
    Symbol,
    Term,
    Variable,
)
from wms_symbolic.language.trees.upcasts import domain_of

# A set over a sort up to this size is always held by its elements.
LISTABLE = 1 << 16

# A function with no more arguments than this is held as a table, which makes it canonical.
SMALL_DOMAIN = 256

# No more values than this are ever put in one list.
MOST_VALUES = 1 << 22

# A sort with more bits than this counts as infinite.
_MOST_BITS = 4096

# Reasons why two values that Python tells apart might be equal in mCRL2.
USER_EQUALITY, OPAQUE, COMPREHENSION, LAMBDA = "user", "opaque", "comprehension", "lambda"
COMPLEMENT = "complement"

# Not among the doubts of any sort, since a stuck term of every sort can be carried.
CARRIED = "carried"


class _Maker(Protocol):
    """Only evaluation can make a function, or apply a constructor that equations rewrite."""

    def value(self, term: Term) -> Value: ...
    def tabulated(self, sort: Arrow, entries: Iterable[tuple[Value, Value]]) -> Function: ...


class Sorts:
    def __init__(self, equations: Equations, arisen: set[str], maker: _Maker) -> None:
        """`arisen` collects the doubts to which some value has given cause."""
        self.equations = equations
        self.arisen = arisen
        self._maker = maker
        self._data = equations.data
        self._variables = count(1)
        self._sizes: dict[Sort, int | None] = {}
        self._counting: frozenset[Sort] = frozenset()
        self._values: dict[Sort, tuple[Value, ...]] = {}
        self._doubts: dict[Sort, frozenset[str]] = {}
        self._flat: dict[Sort, bool] = {}
        self._enumerations = {
            name
            for name, constructors in self._data.constructors.items()
            if constructors and not any(c.projections for c in constructors)
        }

    def constructors(self, sort: Sort) -> tuple[Constructor, ...]:
        return self._data.constructors.get(sort.name, ()) if type(sort) is Named else ()

    def is_enumeration(self, sort: Sort) -> bool:
        """Whether values are bare indices."""
        return type(sort) is Named and sort.name in self._enumerations

    def is_struct(self, sort: Sort) -> bool:
        return type(sort) is Named and sort.name in self._data.structs

    def is_flat(self, sort: Sort) -> bool:
        """Whether its values are numbers and tuples alone, which Python puts in mCRL2's order."""
        if sort not in self._flat:
            within = reachable(sort, self._parts)
            self._flat[sort] = not self.doubts(sort) and all(
                type(part) is Named or sort_name(part) == "List" for part in within
            )
        return self._flat[sort]

    def _parts(self, sort: Sort) -> list[Sort]:
        match sort:
            case Container(_, element):
                return [element]
            case Arrow(domain, codomain):
                return [*domain, codomain]
        indices = range(len(self.constructors(sort)))
        return [field for index in indices for field in self.fields(sort, index)]

    def fields(self, sort: Sort, index: int) -> tuple[Sort, ...]:
        constructor = self.constructors(sort)[index]
        return domain_of(constructor.symbol.sort) if constructor.projections else ()

    def make(self, sort: Sort, index: int, fields: Sequence[Value] = ()) -> Value:
        return index if self.is_enumeration(sort) else (index, *fields)

    def fresh(self, origin: Variable, sort: Sort) -> Variable:
        """A new variable, which messages call by the name of `origin`."""
        return Variable(f"{origin.name.partition('@')[0]}@{next(self._variables)}", sort, origin.at)

    def instance(self, variable: Variable, index: int) -> tuple[list[Variable], Term]:
        """New variables for the fields of a constructor, and the constructor applied to them."""
        fields = [self.fresh(variable, sort) for sort in self.fields(variable.sort, index)]
        return fields, applied(self.constructors(variable.sort)[index].symbol, fields)

    def size(self, sort: Sort) -> int | None:
        """How many values the sort has; None if that is infinite or unknown."""
        if sort not in self._sizes:
            outer = self._counting
            if sort in outer:
                return None  # a sort that contains itself is infinite
            try:
                self._counting = outer | {sort}
                self._sizes[sort] = self._count(sort)
            finally:
                self._counting = outer
        return self._sizes[sort]

    def has_at_most(self, sort: Sort, limit: int) -> bool:
        size = self.size(sort)
        return size is not None and size <= limit

    def is_small_domain(self, domain: Sequence[Sort]) -> bool:
        size = self.product_size(domain)
        return size is not None and size <= SMALL_DOMAIN

    def product_size(self, sorts: Sequence[Sort]) -> int | None:
        sizes = [self.size(sort) for sort in sorts]
        return None if None in sizes else math.prod(filter(None, sizes))

    def _count(self, sort: Sort) -> int | None:
        match sort:
            case Named("Bool"):
                return 2
            case Named():
                indices = range(len(self.constructors(sort)))
                sizes = [self.product_size(self.fields(sort, i)) for i in indices]
                if not sizes or None in sizes:
                    return None
                total = sum(filter(None, sizes))
                if total <= LISTABLE and self.equations.rewrites_constructors(sort):
                    return len(self._list(sort))
                return total
            case Container("Set" | "FSet", element):
                return _power(2, self.size(element))
            case Arrow(domain, codomain):
                return _power(self.size(codomain), self.product_size(domain))
        return None

    def values(self, sort: Sort) -> tuple[Value, ...]:
        values = self._values.get(sort)
        if values is None:
            if not self.has_at_most(sort, MOST_VALUES):
                raise EvaluationError(f"the sort {sort_text(sort)} has too many values to list")
            values = self._values[sort] = self._list(sort)
        return values

    def keys(self, domain: Sequence[Sort]) -> Sequence[Value]:
        """The keys of a function's table."""
        if len(domain) == 1:
            return self.values(domain[0])
        return list(product(*[self.values(sort) for sort in domain]))

    def _list(self, sort: Sort) -> tuple[Value, ...]:
        match sort:
            case Named("Bool"):
                return (False, True)
            case Named():
                found = [
                    self._construct(sort, index, fields)
                    for index in range(len(self.constructors(sort)))
                    for fields in product(*[self.values(f) for f in self.fields(sort, index)])
                ]
                return tuple(dict.fromkeys(found))
            case Container(_, element):
                elements = self.values(element)
                sizes = range(len(elements) + 1)
                return tuple([frozenset(c) for n in sizes for c in combinations(elements, n)])
            case Arrow(domain, codomain):
                keys = self.keys(domain)
                tabulated = self._maker.tabulated
                rows = product(self.values(codomain), repeat=len(keys))
                return tuple([tabulated(sort, zip(keys, row, strict=True)) for row in rows])

    def _construct(self, sort: Sort, index: int, fields: Sequence[Value]) -> Value:
        if not self.equations.rewrites_constructors(sort):
            return self.make(sort, index, fields)
        arguments = list(map(Literal, fields, self.fields(sort, index)))
        return self._maker.value(applied(self.constructors(sort)[index].symbol, arguments))

    def default(self, sort: Sort, entered: frozenset[Sort] = frozenset()) -> Value:
        """The value that mCRL2 picks for a `glob`; None if each contains one of `entered`."""
        match sort:
            case Named("Bool"):
                return False
            case Named(name) if name in NUMBERS:
                return int(name == "Pos")
            case Container("List"):
                return ()
            case Container("Set" | "FSet"):
                return frozenset()
            case Container():
                return Bag()
            case Arrow(_, codomain):
                usable = self.default(codomain, entered) is not None
                return self._maker.tabulated(sort, ()) if usable else None
        if sort in entered:
            return None
        constructors = self.constructors(sort)
        bare = [(c.symbol.name, i) for i, c in enumerate(constructors) if not c.projections]
        for index in [min(bare)[1]] if bare else range(len(constructors)):
            fields = [self.default(field, entered | {sort}) for field in self.fields(sort, index)]
            if None not in fields:
                return self._construct(sort, index, fields)
        if entered and constructors:
            return None
        for symbol in self._data.maps:
            if symbol.sort == sort:
                return self._maker.value(symbol)
        self.arisen.add(OPAQUE)
        return Opaque(Symbol(f"any_{sort_text(sort)}", sort), ())

    def default_term(self, sort: Sort) -> Term:
        return Literal(self.default(sort), sort)

    def has_namesakes(self, sort: Sort) -> bool:
        """Whether it, or a sort within it, has several constructors of one name."""
        names = (
            [c.symbol.name for c in self.constructors(s)] for s in reachable(sort, self._parts)
        )
        return any(len(set(own)) < len(own) for own in names)

    def doubts(self, sort: Sort) -> frozenset[str]:
        """The reasons why Python's comparisons might not be mCRL2's for this sort."""
        doubts = self._doubts.get(sort)
        if doubts is None:
            doubts = self._doubts[sort] = frozenset(self._doubts_within(sort, set()))
        return doubts

    def _doubts_within(self, sort: Sort, seen: set[Sort]) -> set[str]:
        seen.add(sort)
        found: set[str] = set()
        match sort:
            case Named():
                if self.equations.is_users(sort):
                    found.add(USER_EQUALITY)
                if self.equations.may_be_opaque(sort):
                    found.add(OPAQUE)
            case Container(kind, element):
                if kind in ("Set", "Bag"):
                    found.add(COMPREHENSION)
                    if self.has_at_most(element, LISTABLE):
                        found.add(COMPLEMENT)
            case Arrow():
                found.add(LAMBDA)
        for part in self._parts(sort):
            found.update(() if part in seen else self._doubts_within(part, seen))
        return found


def _power(base: int | None, exponent: int | None) -> int | None:
    if base is None or exponent is None or exponent > _MOST_BITS / max(1, math.log2(base)):
        return None
    return int(base**exponent)
