"""A map applied to a given number of arguments, which may fill several curried lists."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from wms_symbolic.data.operations.closures import Site
from wms_symbolic.data.rewriting.clauses import Clause, Match, clauses
from wms_symbolic.data.rewriting.decision_trees import decision_tree
from wms_symbolic.data.values.building import applied, domain_of, number, parameters, predicate
from wms_symbolic.data.values.literals import constant
from wms_symbolic.data.values.representation import Opaque, Value
from wms_symbolic.data.values.sort_values import OPAQUE
from wms_symbolic.data.values.stuck import error_for
from wms_symbolic.language.trees.terms import (
    BOOL,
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
from wms_symbolic.language.trees.traversal import children, spine

if TYPE_CHECKING:
    from wms_symbolic.data.evaluator import Evaluator

# A body with no more nodes than this is inlined.
_SMALL = 24

# One with more than this takes longer than looking its result up.
_LARGE = 80


class Routine:
    def __init__(self, evaluator: Evaluator, symbol: Symbol, count: int) -> None:
        self._evaluator = evaluator
        self.symbol = symbol
        sorts: list[Sort] = []
        self.sort = symbol.sort
        while len(sorts) < count:
            assert isinstance(self.sort, Arrow)
            sorts += self.sort.domain
            self.sort = self.sort.codomain
        self.parameters = parameters(sorts)
        # While the body is being simplified, calls are answered from the clauses.
        self.is_lowering = False

    @cached_property
    def clauses(self) -> list[Clause]:
        accessors = self._evaluator.equations.accessors(self.symbol) if self.parameters else []
        own = clauses(self._evaluator, self._evaluator.equations.of(self.symbol), self.parameters)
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
        equations = self._evaluator.equations
        count = len(self.parameters)
        domain = domain_of(self.sort)
        deeper = any(len(spine(e.left)[1]) > count for e in equations.of(self.symbol))
        if domain and (deeper or not self.clauses) and not self._is_opaque:
            inner = self._evaluator.routine(self.symbol, count + len(domain))
            body = inner.tree if count else applied(self.symbol, inner.parameters)
            return Binder("lambda", inner.parameters[count:], body, self.sort, self.symbol.at)
        index = equations.constructor(self.symbol)
        if index is not None:
            return Builtin("@make", (number(index), *self.parameters), self.sort)
        operator = "@opaque" if self._is_opaque else "@stuck"
        return Builtin(
            operator, (constant(self, BOOL), *self.parameters), self.sort, self.symbol.at
        )

    @cached_property
    def _is_opaque(self) -> bool:
        if isinstance(self.sort, Arrow):
            return self._evaluator.equations.is_function_pattern(self.symbol, len(self.parameters))
        is_first_level = len(self.parameters) == len(domain_of(self.symbol.sort))
        return is_first_level and self._evaluator.equations.is_opaque(self.symbol)

    def perform(self, *arguments: Value) -> Value:
        """The operation of `@opaque` and of `@stuck`."""
        if not self._is_opaque:
            raise error_for(self._evaluator.interpreter.unmatched(self, arguments))
        made = Opaque(self.symbol, arguments)
        if isinstance(self.sort, Arrow):
            given = dict(zip(self.parameters, arguments, strict=True))
            captured = tuple([given[variable] for variable in self._site.captured])
            return self._evaluator.closures.named(self._site, made, captured)
        self._evaluator.doubts.add(OPAQUE)
        return made

    @cached_property
    def _site(self) -> Site:
        """The lambda that passes further arguments on to the map."""
        further = parameters(domain_of(self.sort), len(self.parameters))
        call = applied(self.symbol, self.parameters + further)
        return Site(self._evaluator, Binder("lambda", further, call, self.sort, self.symbol.at))

    @cached_property
    def tree(self) -> Term:
        return decision_tree(self.clauses, self.otherwise, self.sort)

    @cached_property
    def body(self) -> Term:
        try:
            self.is_lowering = True
            return self._evaluator.simplify(self.tree)
        finally:
            self.is_lowering = False

    @cached_property
    def is_recursive(self) -> bool:
        return self._evaluator.equations.is_recursive(self.symbol)

    @cached_property
    def _census(self) -> tuple[Counter[str], int, bool]:
        uses: Counter[str] = Counter()
        size, binds = 0, False
        pending = [self.body]
        while pending:
            term = pending.pop()
            size += 1
            if type(term) is Variable:
                uses[term.name] += 1
            elif type(term) is Binder:
                binds = True
            pending += children(term)
        return uses, size, binds

    def is_used_once(self, parameter: Variable) -> bool:
        """Whether an argument can take the parameter's place without being evaluated twice."""
        return self._census[0][parameter.name] <= 1 and not self.has_binder

    @property
    def has_binder(self) -> bool:
        return self._census[2]

    @property
    def is_large(self) -> bool:
        return self._census[1] > _LARGE

    @cached_property
    def is_small(self) -> bool:
        """Whether to inline it: it has a short body, or merely selects one of its arguments."""
        if self.is_recursive or not self.clauses:
            return False
        if all(type(c.result) is Variable and c.condition == TRUE for c in self.clauses):
            return True
        return len(self.clauses) <= _SMALL and self._census[1] <= _SMALL

    def is_inlined(self, arguments: Sequence[Term]) -> bool:
        """A call that patterns cannot match keeps its name, which a label may show."""
        is_unknown = self._evaluator.equations.shows_unknown
        return self.is_small and not (
            any(map(is_unknown, arguments)) and any(clause.matches for clause in self.clauses)
        )

    def __repr__(self) -> str:
        return f"Routine({self.symbol.name!r})"
