"""Resolves the declarations of sorts, constructors and maps.

`J = struct job(id: Nat)?is_job` gives `job: Nat -> J`, `id: J -> Nat` and `is_job: J -> Bool`.
"""

from typing import Any, cast

from wms_symbolic.errors import InputError, Position, Source
from wms_symbolic.language.syntax.diagnostics import (
    ARGUMENT_LISTS,
    NESTING,
    SORT_SIZE,
    Errors,
    nearest,
    quoted,
)
from wms_symbolic.language.syntax.untyped import Declarations, Syntax
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import (
    BOOL,
    Arrow,
    Constructor,
    Container,
    DataSpecification,
    Equation,
    Named,
    Sort,
    Symbol,
)
from wms_symbolic.language.trees.upcasts import NUMBERS, domain_of
from wms_symbolic.language.typing.builtin_sorts import FUNCTIONS

NO_DATA = DataSpecification({}, frozenset(), {}, (), ())

# What makes two structs one sort. Per constructor: name, named fields, recogniser.
_Shape = tuple[tuple[str, tuple[tuple[str, Sort], ...], str], ...]


class Vocabulary:
    """The sorts and symbols of `data`, and those that `source` adds. `symbols` is by name."""

    def __init__(self, source: Source, errors: Errors, data: DataSpecification = NO_DATA) -> None:
        self.symbols: dict[str, list[Symbol]] = {}
        self._source = source
        self._errors = errors
        self._data = data
        self._sorts: dict[str, Sort] = {sort.name: sort for sort in (BOOL, *NUMBERS)}
        self._sorts |= {name: Named(name) for name in data.constructors}
        self._sorts |= data.aliases
        self._constructors = {name: list(found) for name, found in data.constructors.items()}
        self._structs = set(data.structs)
        self._maps = {id(symbol): symbol for symbol in data.maps}
        self._aliases: dict[str, Syntax] = {}
        self._expanding: dict[str, None] = {}  # aliases entered since the nearest struct
        self._struct_names: dict[str, str] = {}  # by text
        self._by_text: dict[str, Sort] = {}
        self._by_shape: dict[_Shape, Sort] | None = None
        self._recursive: set[str] = set()
        self._sizes: dict[int, tuple[Sort, int, int]] = {}  # by identity: sort, size, depth
        for constructors in data.constructors.values():
            for constructor, projections, recogniser in constructors:
                for symbol in (constructor, *projections, recogniser):
                    if symbol and symbol not in self.symbols.setdefault(symbol.name, []):
                        self.symbols[symbol.name].append(symbol)
        for symbol in data.maps:
            self.symbols.setdefault(symbol.name, []).append(symbol)

    def data(self, equations: list[Equation]) -> DataSpecification:
        """Everything declared so far; the object given at the start if nothing was added."""
        old = self._data
        constructors = {name: tuple(found) for name, found in self._constructors.items()}
        named = {name: self._sorts[name] for name in self._aliases if name not in constructors}
        same = len(self._maps) == len(old.maps) and constructors == old.constructors
        if same and not named and not equations:
            return old
        return DataSpecification(
            constructors,
            frozenset(self._structs),
            {**old.aliases, **named},
            tuple(self._maps.values()),
            (*old.equations, *equations),
        )

    def overloaded(self) -> set[str]:
        """The names of more than one symbol."""
        return {name for name, symbols in self.symbols.items() if len(symbols) > 1}

    def declare(self, declarations: Declarations) -> None:
        """Raises if a sort or symbol is wrong, as every use of it would be an error too."""
        repeated = []
        for _, offset, name, definition in declarations.sorts:
            if name in self._sorts or name in self._aliases:
                repeated.append((offset, name, definition))
            elif definition:
                self._aliases[name] = definition[0]
                if definition[0][0] == "struct":
                    self._struct_names.setdefault(definition[0][2], name)
            else:
                self._sorts[name] = Named(name)
                self._constructors[name] = []
        for _, offset, name, _ in declarations.sorts:
            self.attempt(("name", offset, name, ()))
        self._errors.check()
        for offset, name, definition in repeated:
            if not self._repeats(name, definition):
                message = f"the sort {quoted(name)} is declared twice, in different ways"
                raise self._error(message, offset)
        for _, offset, name, (written,) in declarations.constructors:
            if (sort := self.attempt(written)) and self._is_new("constructor", name, sort):
                self._add_constructor(self._symbol(name, sort, offset))
        for _, offset, name, (written,) in declarations.maps:
            if (sort := self.attempt(written)) and self._is_new("map", name, sort):
                symbol = self._symbol(name, sort, offset)
                self._maps[id(symbol)] = symbol
        self._errors.check()
        self._refuse_empty_sorts()
        self._errors.check()
        if self._recursive:
            from wms_symbolic.language.typing.recursive_sorts import warn_of_recursion

            warn_of_recursion(self._aliases, self._source, self._errors)

    def _repeats(self, name: str, definition: tuple[Syntax, ...]) -> bool:
        if definition:
            return self.sort(definition[0]) == self._sorts[name]
        return name in self._constructors and name not in self._structs

    def _is_new(self, role: str, name: str, sort: Sort) -> bool:
        """As in mCRL2, a declaration may be repeated."""
        return not any(
            symbol.sort == sort and (id(symbol) in self._maps) == (role == "map")
            for symbol in self.symbols.get(name, ())
        )

    def attempt(self, syntax: Syntax) -> Sort | None:
        """The sort; or None, and the error is noted."""
        try:
            return self.sort(syntax)
        except InputError as error:
            # Placeholders keep the aliases that led here from repeating the error.
            self._sorts |= {name: Named(name) for name in self._expanding}
            self._expanding = {}
            self._errors.add(error)
            return None

    def is_sort(self, name: str) -> bool:
        return name in self._sorts or name in self._aliases

    def sort(self, syntax: Syntax) -> Sort:
        kind, offset, text, parts = syntax
        if kind == "name":
            return self._sorts.get(text) or self._alias(text, offset)
        if kind == "struct":
            return self._struct(syntax)
        inner = [self.sort(part) for part in parts]
        if kind == "container":
            sort: Sort = Container(cast(Any, text), inner[0])
        else:
            sort = Arrow(tuple(inner[:-1]), inner[-1])
            if _argument_lists(sort) > ARGUMENT_LISTS:
                message = f"this sort has more than {ARGUMENT_LISTS} arrows in a row"
                raise self._error(message, offset, "join the arguments with `#`")
        measures = [self._sizes.get(id(part), (part, 1, 0)) for part in inner]
        size = 1 + sum(measure[1] for measure in measures)
        depth = 1 + max(measure[2] for measure in measures)
        if size > SORT_SIZE or depth > NESTING:
            limits = f"{SORT_SIZE} parts or {NESTING} levels"
            raise self._error(f"with its aliases written out, this sort exceeds {limits}", offset)
        self._sizes[id(sort)] = sort, size, depth
        return sort

    def _alias(self, name: str, offset: int) -> Sort:
        if name not in self._aliases:
            hint = nearest(name, [*self._sorts, *self._aliases])
            raise self._error(f"unknown sort {quoted(name)}", offset, hint)
        if name in self._expanding:
            hint = "a sort can only be recursive through a `struct`"
            raise self._error(f"the sort {quoted(name)} is defined as itself", offset, hint)
        self._expanding[name] = None
        self._sorts[name] = sort = self.sort(self._aliases[name])
        self._expanding.pop(name, None)
        return sort

    def _struct(self, syntax: Syntax) -> Sort:
        _, _, text, constructors = syntax
        if text in self._by_text:
            self._recursive.add(text)
            return self._by_text[text]
        self._by_text[text] = sort = Named(self._struct_names.get(text, text))
        outer, self._expanding = self._expanding, {}
        shape = tuple([self._constructor_shape(constructor) for constructor in constructors])
        self._expanding = outer
        twin = self._shapes().setdefault(shape, sort)
        if twin is not sort and text not in self._recursive:
            self._by_text[text] = twin
            return twin
        self._structs.add(sort.name)
        self._constructors[sort.name] = [
            self._struct_constructor(constructor, [field for _, field in fields], sort)
            for constructor, (_, fields, _) in zip(constructors, shape, strict=True)
        ]
        return sort

    def _constructor_shape(self, syntax: Syntax) -> tuple[str, tuple[tuple[str, Sort], ...], str]:
        _, _, name, parts = syntax
        fields = [(text, self.sort(sorts[0])) for _, _, text, sorts in parts if sorts]
        return name, tuple(fields), parts[-1][2] if len(parts) > len(fields) else ""

    def _shapes(self) -> dict[_Shape, Sort]:
        if self._by_shape is None:
            self._by_shape = {
                tuple(map(_shape_of, self._data.constructors[name])): self._sorts[name]
                for name in reversed([*self._data.constructors])
                if name in self._data.structs
            }
        return self._by_shape

    def _struct_constructor(self, syntax: Syntax, fields: list[Sort], sort: Sort) -> Constructor:
        _, offset, name, parts = syntax
        symbol = self._symbol(name, Arrow(tuple(fields), sort) if fields else sort, offset)
        projections = [
            self._symbol(text, Arrow((sort,), field), at, shared=True) if text else None
            for (_, at, text, _), field in zip(parts, fields, strict=False)
        ]
        recogniser = None
        if len(parts) > len(fields):
            recogniser = self._symbol(parts[-1][2], Arrow((sort,), BOOL), parts[-1][1])
        return Constructor(symbol, tuple(projections), recogniser)

    def _add_constructor(self, symbol: Symbol) -> None:
        sort = symbol.sort.codomain if isinstance(symbol.sort, Arrow) else symbol.sort
        if isinstance(sort, Named) and sort.name in self._constructors:
            projections = (None,) * len(domain_of(symbol.sort))
            self._constructors[sort.name].append(Constructor(symbol, projections, None))
        else:
            message = f"the predefined sort {sort_text(sort)} cannot get another constructor"
            self._errors.add(InputError(message, symbol.at, "declare it under `map`"))

    def _symbol(self, name: str, sort: Sort, offset: int, shared: bool = False) -> Symbol:
        """Declares a symbol. Only a projection may be `shared`, between constructors."""
        symbol = Symbol(name, sort, Position(self._source, offset))
        if name in FUNCTIONS:
            self._errors.add(self._error(f"`{name}` is predefined", offset, "choose another name"))
        known = self.symbols.setdefault(name, [])
        for other in known:
            constants = not isinstance(sort, Arrow) and not isinstance(other.sort, Arrow)
            if constants or other.sort == sort:
                if not shared:
                    hint = f"it is also declared at {other.at}, with sort {sort_text(other.sort)}"
                    self._errors.add(self._error(f"{quoted(name)} is declared twice", offset, hint))
                return other
        known.append(symbol)
        return symbol

    def _refuse_empty_sorts(self) -> None:
        """A sort is empty if each of its constructors needs a value of an empty sort."""
        waiting: dict[str, list[tuple[str, set[str]]]] = {}
        ready = []
        for name, constructors in self._constructors.items():
            for constructor in constructors:
                fields = [
                    f.name for f in domain_of(constructor.symbol.sort) if isinstance(f, Named)
                ]
                needs = {field for field in fields if self._constructors.get(field)}
                for need in needs:
                    waiting.setdefault(need, []).append((name, needs))
                if not needs:
                    ready.append(name)
        inhabited = set()
        while ready:
            inhabited.add(done := ready.pop())
            for name, needs in waiting.pop(done, ()):
                needs.discard(done)
                if not needs:
                    ready.append(name)
        for name, constructors in self._constructors.items():
            if constructors and name not in inhabited:
                hint = "give it a constructor that does not need a value of this sort"
                message = f"the sort {quoted(name)} has no values"
                self._errors.add(InputError(message, constructors[0].symbol.at, hint))

    def _error(self, message: str, offset: int, hint: str | None = None) -> InputError:
        return InputError(message, Position(self._source, offset), hint)


def _argument_lists(sort: Sort) -> int:
    count = 0
    while isinstance(sort, Arrow):
        sort, count = sort.codomain, count + 1
    return count


def _shape_of(constructor: Constructor) -> tuple[str, tuple[tuple[str, Sort], ...], str]:
    symbol, projections, recogniser = constructor
    names = [projection.name if projection else "" for projection in projections]
    fields = tuple(zip(names, domain_of(symbol.sort), strict=True))
    return symbol.name, fields, recogniser.name if recogniser else ""
