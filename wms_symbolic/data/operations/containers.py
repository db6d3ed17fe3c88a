"""Sets and bags that may be infinite.

A comprehension becomes finite where the planner can list its elements, and a constant function
with exceptions where it can list the others. Only otherwise is its code part of the value.
"""

from __future__ import annotations

import operator as python
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from wms_symbolic.data.operations.catalogue import Operation
from wms_symbolic.data.operations.closures import Closure, Site
from wms_symbolic.data.plans import Each
from wms_symbolic.data.values.building import (
    element_sort,
    is_bool,
    is_operation,
    number,
    predicate,
    sort_name,
)
from wms_symbolic.data.values.representation import (
    Bag,
    Complement,
    Comprehension,
    Function,
    Value,
    level,
)
from wms_symbolic.data.values.sort_values import COMPLEMENT, COMPREHENSION, LISTABLE
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import (
    INT,
    NAT,
    TRUE,
    Binder,
    Builtin,
    Container,
    Sort,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import negation

if TYPE_CHECKING:
    from wms_symbolic.data.evaluator import Evaluator

_ON_SETS: dict[str, Operation] = {"+": python.or_, "*": python.and_, "-": python.sub}
_ON_BAGS: dict[str, Operation] = {"+": python.add, "*": python.and_, "-": python.sub}

# What the operations do to one element's counts.
_ON_COUNTS: dict[str, Callable[[int, int], int]] = {
    "+": python.add,
    "*": min,
    "-": lambda a, b: max(a - b, 0),
}

# A comprehension is listed only if that takes no more candidates than this.
_MOST_CANDIDATES = 1 << 20

# With no more than this, planning anew for the values in hand would cost more than it could save.
_FEW_CANDIDATES = 1 << 10


def _is_bag(sort: Sort) -> bool:
    return sort_name(sort) in ("Bag", "FBag")


def _membership(body: Term) -> Term:
    return body if is_bool(body.sort) else predicate(">", body, number(0))


def _count(container: Value, element: Value) -> int:
    if isinstance(container, frozenset):
        return int(element in container)
    count: int = container.count(element)
    return count


def _at_level(container: Value, height: int) -> Value:
    if not height:
        return container
    if type(container) is Bag:
        return Bag(container.counts.items(), height)
    return Complement(container)


class Containers:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._combined: dict[tuple[str, Sort], Site] = {}

    def operation(self, operator: str, first: Sort, last: Sort) -> Operation:
        """`+`, `*`, `-`, `!` or `#`."""
        sort = Container("Bag" if _is_bag(last) else "Set", element_sort(first))
        if operator == "!":
            return partial(self._complement, sort)
        doubtful = operator != "+" and self._evaluator.sorts.doubts(sort.element)
        check = self._evaluator.comparison.check_distinct

        def size(a: Value) -> int:
            if doubtful:
                check(a, sort.element)
            return sum(a.counts.values()) if type(a) is Bag else len(a)

        if operator == "#":
            return size
        finite = (_ON_BAGS if _is_bag(sort) else _ON_SETS)[operator]

        on_levels = _ON_COUNTS[operator]

        def combine(a: Value, b: Value) -> Value:
            if type(a) is type(b) is frozenset and not doubtful:
                return finite(a, b)
            if type(a) is Comprehension or type(b) is Comprehension:
                return self._combine(operator, sort, a, b)
            if doubtful and a and b:
                check({*a, *b}, sort.element)
            return _at_level(finite(a, b), on_levels(level(a), level(b)))

        return combine

    def convert(self, sort: Sort, value: Value) -> Value:
        """`Set2Bag` or `Bag2Set`, whichever gives `sort`."""
        if type(value) is Comprehension:
            function = value.function
            base = self._site("convert", sort).value(Comprehension(function.base))
            return self._with(base, sort, {e: min(int(n), 1) for e, n in function.table.items()})
        if _is_bag(sort):
            self._evaluator.comparison.check_distinct(value, element_sort(sort))
        converted = Bag([(e, 1) for e in value]) if _is_bag(sort) else frozenset(value)
        return _at_level(converted, level(value))

    def comprehension(self, closure: Closure) -> Value:
        sort = closure.site.term.sort
        elements = self._elements(closure)
        if elements is not None:
            return (
                Bag([(e, closure.at(e)) for e in elements])
                if _is_bag(sort)
                else frozenset(elements)
            )
        self._evaluator.doubts.add(COMPREHENSION)
        (variable,), body = closure.term.variables, closure.term.body
        others = None if _is_bag(sort) else self._list(variable, negation(body))
        if others is None:
            return Comprehension(Function(closure))
        return self._all_but(sort, others)

    def lister(self, site: Site) -> Operation | None:
        variables, member = site.term.variables, _membership(site.term.body)
        plan = self._evaluator.plan(variables, self._evaluator.simplify(member), variables)
        if plan.cost > _FEW_CANDIDATES:
            return None
        # A loop over a range has no limit, whereas the range as a list has one.
        steps = [
            Each(step.variable, Builtin("@elements", (step.term,), step.term.sort))
            if type(step) is Each and is_operation(step.term, "@range")
            else step
            for step in plan.steps
        ]
        return self._evaluator.solver(site.captured, plan._replace(steps=tuple(steps)), variables)

    def _elements(self, closure: Closure) -> list[Value] | None:
        if lister := closure.site.lister:
            with suppress(EvaluationError):
                return [element for (element,) in lister(*closure.captured)]
        return self._list(closure.term.variables[0], _membership(closure.term.body))

    def _list(self, variable: Variable, member: Term) -> list[Value] | None:
        from wms_symbolic.data.solving.solution_search import glance

        try:
            return glance(self._evaluator, variable, member, _MOST_CANDIDATES)
        except EvaluationError:
            return None

    def _all_but(self, sort: Sort, elements: Iterable[Value]) -> Comprehension:
        self._evaluator.doubts.add(COMPREHENSION)
        everything = Closure(self._site("all", sort), ())
        return Comprehension(Function(everything, dict.fromkeys(elements, False)))

    def _complement(self, sort: Container, value: Value) -> Value:
        sorts = self._evaluator.sorts
        if type(value) is Comprehension:
            function = value.function
            if function.code.term.body == TRUE:
                return frozenset(function.table)
            if sorts.has_at_most(sort.element, LISTABLE):
                return self._site("!", sort).value(value)
            base = self._site("!", sort).value(Comprehension(function.base))
            return self._with(base, sort, {e: int(not held) for e, held in function.table.items()})
        if sorts.has_at_most(sort.element, LISTABLE):
            universe = sorts.values(sort.element)
            self._evaluator.comparison.check_distinct({*universe, *value}, sort.element)
            self._evaluator.doubts.add(COMPLEMENT)
            return _at_level(frozenset(universe) - value, 1 - level(value))
        return self._all_but(sort, value)

    def _combine(self, operator: str, sort: Sort, a: Value, b: Value) -> Value:
        """Works on the code of both and on their exceptions apart, so that code does not grow."""
        empty: Value = Bag() if _is_bag(sort) else frozenset()
        bases, exceptions = [], set()
        for value in (a, b):
            infinite = type(value) is Comprehension
            bases.append(Comprehension(value.function.base) if infinite else empty)
            exceptions.update(value.function.table if infinite else value)
        self._evaluator.comparison.check_distinct(exceptions, element_sort(sort))
        left, right = bases
        if right is empty:
            base = empty if operator == "*" else left
        elif left is empty:
            base = right if operator == "+" else empty
        elif left == right and not (operator == "+" and _is_bag(sort)):
            base = empty if operator == "-" else left
        else:
            base = self._site(operator, sort).value(left, right)
        count = _ON_COUNTS[operator]
        return self._with(base, sort, {e: count(_count(a, e), _count(b, e)) for e in exceptions})

    def _with(self, base: Value, sort: Sort, counts: dict[Value, int]) -> Value:
        """`base` with other counts for some elements."""
        if type(base) is Bag:
            return Bag((base.counts | counts).items())
        if isinstance(base, frozenset):
            return base.difference(counts).union([e for e in counts if counts[e]])
        function = base.function
        for element, count in counts.items():
            function = function.updated(element, count if _is_bag(sort) else count > 0)
        return Comprehension(function)

    def _site(self, operator: str, sort: Sort) -> Site:
        """The comprehension that defines an operation on the containers `a` and `b`."""
        if (operator, sort) not in self._combined:
            x = Variable("x", element_sort(sort))
            body = _on_bags(operator, x, sort) if _is_bag(sort) else _on_sets(operator, x, sort)
            term = Binder("bag" if _is_bag(sort) else "set", (x,), body, sort)
            self._combined[operator, sort] = Site(self._evaluator, term)
        return self._combined[operator, sort]


def _on_sets(operator: str, x: Variable, sort: Sort) -> Term:
    a, b = (predicate("in", x, Variable(name, sort)) for name in "ab")
    match operator:
        case "all":
            return TRUE
        case "convert":
            return predicate("in", x, Variable("a", Container("Bag", x.sort)))
        case "!":
            return negation(a)
        case "+":
            return predicate("||", a, b)
    return predicate("&&", a, b if operator == "*" else negation(b))


def _on_bags(operator: str, x: Variable, sort: Sort) -> Term:
    a, b = (Builtin("count", (x, Variable(name, sort)), NAT) for name in "ab")
    match operator:
        case "convert":
            member = predicate("in", x, Variable("a", Container("Set", x.sort)))
            return Builtin("if", (member, number(1), number(0)), NAT)
        case "-":
            return Builtin("max", (Builtin("-", (a, b), INT), number(0)), NAT)
    return Builtin("+" if operator == "+" else "min", (a, b), NAT)
