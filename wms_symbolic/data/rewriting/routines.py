"""Routines: a map with a given number of arguments, and its equations as one body.

A curried `f: Nat -> Nat -> Nat` has one routine for `f`, one for `f(1)` and one for `f(1)(2)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from wms_symbolic.data.operations.catalogue import Operations
from wms_symbolic.data.operations.closures import Site
from wms_symbolic.data.rewriting.clauses import Clause, Match, clauses, occurrences
from wms_symbolic.data.rewriting.decision_trees import decision_tree
from wms_symbolic.data.rewriting.residues import Residues
from wms_symbolic.data.values.building import applied, number, parameters, performed, predicate
from wms_symbolic.data.values.representation import Opaque, Value
from wms_symbolic.data.values.sort_values import OPAQUE
from wms_symbolic.data.values.stuck import Cause, Residue, error_for
from wms_symbolic.language.trees.terms import (
    FALSE,
    TRUE,
    Arrow,
    Binder,
    Builtin,
    Sort,
    Symbol,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import spine, subterms
from wms_symbolic.language.trees.upcasts import domain_of

# A body with no more nodes than this is inlined.
_SMALL = 24

# One with more than this takes longer than looking its result up.
_LARGE = 80


class Routines(dict[tuple[Symbol, int], "Routine"]):
    """By symbol and number of arguments, each made when it is first looked up."""

    def __init__(self, operations: Operations, residues: Residues) -> None:
        self.operations = operations
        self.residues = residues

    def __missing__(self, key: tuple[Symbol, int]) -> Routine:
        return self.setdefault(key, Routine(self, *key))


class Routine:
    def __init__(self, routines: Routines, symbol: Symbol, count: int) -> None:
        self._routines = routines
        self._closures = routines.operations.closures
        self._evaluator = routines.operations.evaluator
        self._equations = self._evaluator.sorts.equations
        self.symbol = symbol
        sorts: list[Sort] = []
        self.sort = symbol.sort
        while len(sorts) < count:
            assert isinstance(self.sort, Arrow)
            sorts += self.sort.domain
            self.sort = self.sort.codomain
        self.parameters = parameters(sorts)
        # While the body is being simplified, calls are answered from the clauses.
        self.is_unfinished = False

    @cached_property
    def clauses(self) -> list[Clause]:
        accessors = self._equations.accessors(self.symbol) if self.parameters else []
        own = clauses(self._evaluator, self._equations.of(self.symbol), self.parameters)
        if not accessors:
            return own
        subject, *others = self.parameters
        assert isinstance(self.symbol.sort, Arrow)
        cases = len(self._evaluator.sorts.constructors(subject.sort))
        found = []
        for index, field in accessors:
            test = predicate("@is", subject, number(index))
            result: Term = TRUE
            if field is not None:
                place = (subject, number(index), number(field))
                result = applied(Builtin("@field", place, self.symbol.sort.codomain), others)
            elif len(accessors) == 1:
                return [Clause({}, (), TRUE, test)]
            found.append(Clause({(0,): Match(test, index, cases)}, (), TRUE, result))
        return found + (own if accessors[0][1] is not None else [Clause({}, (), TRUE, FALSE)])

    @cached_property
    def otherwise(self) -> Term:
        """The result where no clause applies."""
        count = len(self.parameters)
        domain = domain_of(self.sort)
        deeper = any(len(spine(e.left)[1]) > count for e in self._equations.of(self.symbol))
        if domain and (deeper or not self.clauses) and not self._is_opaque:
            inner = self._routines[self.symbol, count + len(domain)]
            body = inner.tree if count else applied(self.symbol, inner.parameters)
            return Binder("lambda", inner.parameters[count:], body, self.sort, self.symbol.at)
        index = self._equations.constructor(self.symbol)
        if index is not None:
            return Builtin("@make", (number(index), *self.parameters), self.sort)
        operator = "@opaque" if self._is_opaque else "@stuck"
        return performed(operator, self, *self.parameters, sort=self.sort, at=self.symbol.at)

    @cached_property
    def _is_opaque(self) -> bool:
        if isinstance(self.sort, Arrow):
            return self._equations.is_function_pattern(self.symbol, len(self.parameters))
        is_first_level = len(self.parameters) == len(domain_of(self.symbol.sort))
        return is_first_level and self._equations.is_opaque(self.symbol)

    def perform(self, *arguments: Value) -> Value:
        """The operation of `@opaque` and of `@stuck`."""
        if not self._is_opaque:
            raise error_for(self.unmatched(arguments))
        made = Opaque(self.symbol, arguments)
        if isinstance(self.sort, Arrow):
            given = dict(zip(self.parameters, arguments, strict=True))
            captured = tuple([given[variable] for variable in self._site.captured])
            return self._closures.named(self._site, made, captured)
        self._evaluator.sorts.arisen.add(OPAQUE)
        return made

    def unmatched(self, arguments: Sequence[Value]) -> Residue:
        symbol = self.symbol
        terms = self._routines.residues.terms(arguments, self.parameters)
        call = None if terms is None else applied(symbol, terms)
        for argument in arguments:
            if type(argument) is Residue:
                return Residue(call, argument.cause, None, arguments)
        assert call is not None
        hint, is_meant = None, False
        if not symbol.name[0].isalpha() and symbol.name[0] != "_":
            call = Builtin(symbol.name, spine(call)[1], self.sort)
            hint = "only the values of a struct can be compared without equations"
        elif not self.clauses:
            hint, is_meant = f"{symbol.name} has no equation that can apply", True
        message = f"no equation reduces {self._routines.residues.text(call)}"
        return Residue(
            call, Cause(message, symbol.at, hint, True, is_meant=is_meant), None, arguments
        )

    @cached_property
    def _site(self) -> Site:
        """The lambda that passes further arguments on to the map."""
        further = parameters(domain_of(self.sort), len(self.parameters))
        call = applied(self.symbol, self.parameters + further)
        return self._closures.site(Binder("lambda", further, call, self.sort, self.symbol.at))

    @cached_property
    def tree(self) -> Term:
        return decision_tree(self.clauses, self.otherwise, self.sort)

    @cached_property
    def body(self) -> Term:
        try:
            self.is_unfinished = True
            return self._evaluator.simplify(self.tree)
        finally:
            self.is_unfinished = False

    @cached_property
    def is_recursive(self) -> bool:
        return self._equations.is_recursive(self.symbol)

    @cached_property
    def _parts(self) -> list[Term]:
        return list(subterms(self.body))

    @cached_property
    def used_once(self) -> list[Variable]:
        """The parameters whose place an argument can take without being evaluated twice."""
        uses = occurrences(self.body)
        return [] if self.has_binder else [p for p in self.parameters if uses[p.name] <= 1]

    @property
    def has_binder(self) -> bool:
        return Binder in map(type, self._parts)

    @property
    def is_large(self) -> bool:
        return len(self._parts) > _LARGE

    @cached_property
    def is_small(self) -> bool:
        """Whether to inline it: it has a short body, or merely selects one of its arguments."""
        if self.is_recursive or not self.clauses:
            return False
        if all(type(c.result) is Variable and c.condition == TRUE for c in self.clauses):
            return True
        return len(self.clauses) <= _SMALL and len(self._parts) <= _SMALL

    def is_inlined(self, arguments: Sequence[Term]) -> bool:
        """A call that patterns cannot match keeps its name, which a label may show."""
        is_unknown = self._equations.shows_unknown
        return self.is_small and not (
            any(map(is_unknown, arguments)) and any(clause.matches for clause in self.clauses)
        )

    def __repr__(self) -> str:
        return f"Routine({self.symbol.name!r})"
