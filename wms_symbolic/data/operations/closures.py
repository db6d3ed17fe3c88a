"""The values of lambdas."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from wms_symbolic.data.values.building import domain_of, free_in_order, is_number, parameters
from wms_symbolic.data.values.literals import constant
from wms_symbolic.data.values.representation import Comprehension, Function, Opaque, Value
from wms_symbolic.data.values.sort_values import LAMBDA
from wms_symbolic.data.values.stuck import demand
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import (
    Apply,
    Arrow,
    Binder,
    Builtin,
    Literal,
    Sort,
    Term,
    Variable,
    Where,
)

if TYPE_CHECKING:
    from wms_symbolic.data.evaluator import Evaluator

# A function with no more arguments than this is held as a table, which makes it canonical.
SMALL_DOMAIN = 256

_REMEMBERED = 1 << 12

# Compiling a body costs about as much as interpreting it this often.
_CALLS_BEFORE_COMPILING = 16


class Site:
    """A lambda or a comprehension, as a function of the values of its free variables."""

    def __init__(self, evaluator: Evaluator, term: Binder, name: str | None = None) -> None:
        self.evaluator = evaluator
        self.term = term
        self.name = name
        self.captured = free_in_order(term)
        self.body: Callable[..., Value] = self._interpret
        self._calls = 0
        self._made: dict[tuple[Value, ...], Value] = {}

    @cached_property
    def lister(self) -> Callable[..., list[tuple[Value, ...]]] | None:
        """From the captured values, a comprehension's elements, if one plan serves for all."""
        self.__dict__["lister"] = None  # planning may evaluate this very comprehension
        return self.evaluator.containers.lister(self) if self.captured else None

    def _interpret(self, *values: Value) -> Value:
        variables = self.captured + self.term.variables
        self._calls += 1
        if self._calls == _CALLS_BEFORE_COMPILING:
            self.body = self.evaluator.program.term(self.term.body, variables, self._evaluate)
        return self._evaluate(*values)

    def _evaluate(self, *values: Value) -> Value:
        variables = self.captured + self.term.variables
        return self.evaluator.interpreter.value(
            self.term.body, dict(zip(variables, values, strict=True))
        )

    def value(self, *captured: Value) -> Value:
        value = self._made.get(captured)
        if value is None:
            if len(self._made) > _REMEMBERED:
                self._made.clear()
            closure = Closure(self, captured)
            if self.term.kind == "lambda":
                value = self.evaluator.closures.function(closure)
            else:
                value = self.evaluator.containers.comprehension(closure)
            self._made[captured] = value
        return value


class Closure:
    """A site with its captured values."""

    def __init__(self, site: Site, captured: tuple[Value, ...]) -> None:
        self.site = site
        self.captured = captured
        self.made: Opaque | None = None
        self.name = site.name
        self._results: dict[Value, Value] = {}

    def at(self, key: Value) -> Value:
        result = self._results.get(key)
        if result is None:
            demand(self.site.evaluator.carrier.unpack(key))
            if len(self._results) > _REMEMBERED:
                self._results.clear()
            arguments = (key,) if len(self.site.term.variables) == 1 else key
            result = self._results[key] = self.site.body(*self.captured, *arguments)
        return result

    @cached_property
    def function(self) -> Function:
        return Function(self)

    @cached_property
    def term(self) -> Binder:
        site = self.site
        known: dict[Variable, Term] = {
            v: constant(value, v.sort)
            for v, value in zip(site.captured, self.captured, strict=True)
        }
        variables, sort = site.term.variables, site.term.sort
        body = site.evaluator.simplifier.simplify(site.term.body, known)
        if not isinstance(sort, Arrow):
            sort = Arrow((variables[0].sort,), body.sort)
        return Binder("lambda", variables, body, sort, site.term.at)

    @cached_property
    def nesting(self) -> int:
        held = [v.function if type(v) is Comprehension else v for v in self.captured]
        return 1 + max([v.code.nesting for v in held if type(v) is Function], default=0)

    @cached_property
    def identity(self) -> tuple[int, Hashable]:
        shape = self.made or _shape(self.term.body, self.term.variables)
        return hash(shape), shape


def _shape(term: Term, bound: tuple[Variable, ...]) -> Hashable:
    """The term without its variables' names and the sorts that upcasts change."""
    match term:
        case Variable():
            return bound[::-1].index(term)
        case Literal(value):
            return ("=", value)
        case Builtin(operator, arguments):
            return (operator, *[_shape(a, bound) for a in arguments])
        case Apply(head, arguments):
            return ("()", *[_shape(a, bound) for a in (head, *arguments)])
        case Binder(kind, variables, body):
            return (kind, *[v.sort for v in variables], _shape(body, bound + variables))
        case Where(variables, values, body):
            return ("whr", *[_shape(v, bound) for v in values], _shape(body, bound + variables))
    return term


class Closures:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._sites: dict[int, Site] = {}
        self._named: dict[Opaque, Function] = {}
        self._bases: dict[Sort, tuple[Closure, Value]] = {}

    def site(self, term: Binder) -> Site:
        # A site keeps its term alive, so no other term can have the same id.
        site = self._sites.get(id(term))
        if site is None:
            if len(self._sites) > _REMEMBERED:
                self._sites.clear()
            site = self._sites[id(term)] = Site(self._evaluator, term)
        return site

    def function(self, closure: Closure) -> Function:
        sort = closure.site.term.sort
        assert isinstance(sort, Arrow)
        sorts = self._evaluator.sorts
        size = sorts.product_size(sort.domain)
        if size is not None and size <= SMALL_DOMAIN:
            try:
                return self.tabulated(sort, [(k, closure.at(k)) for k in sorts.keys(sort.domain)])
            except EvaluationError:
                pass  # a partial function stays code
        self._evaluator.doubts.add(LAMBDA)
        return closure.function

    def named(self, site: Site, made: Opaque, captured: tuple[Value, ...]) -> Function:
        """A function that is known by how it was made, so that patterns can take it apart."""
        if made not in self._named:
            if len(self._named) > _REMEMBERED:
                self._named.clear()
            closure = Closure(site, captured)
            closure.made = made
            self._evaluator.doubts.add(LAMBDA)
            self._named[made] = closure.function
        return self._named[made]

    def is_tabulated(self, function: Function) -> bool:
        return any(function.code is base for base, _ in self._bases.values())

    def only_value(self, function: Function, sort: Sort) -> Value:
        """The value of a tabulated function that is constant; otherwise None."""
        if not self.is_tabulated(function):
            return None
        values = {function.table[key] for key in self._evaluator.sorts.keys(domain_of(sort))}
        return values.pop() if len(values) == 1 else None

    def tabulated(self, sort: Arrow, entries: Iterable[tuple[Value, Value]]) -> Function:
        """The function that has the default value of its codomain except at these keys."""
        if sort not in self._bases:
            default = _shared_default(self._evaluator, sort.codomain)
            body = constant(default, sort.codomain)
            site = Site(self._evaluator, Binder("lambda", parameters(sort.domain), body, sort))
            self._bases[sort] = Closure(site, ()), default
        base, default = self._bases[sort]
        return Function(base, {key: value for key, value in entries if value != default})


def _shared_default(evaluator: Evaluator, sort: Sort) -> Value:
    """A default that does not depend on which number sort a lambda's body happens to have."""
    return 1 if is_number(sort) else evaluator.sorts.default(sort)
