"""Sets and bags that may be infinite.

A comprehension becomes finite where the planner can list its elements, and a constant function
with exceptions where it can list the others. Only otherwise is its code part of the value.
"""

import operator as python
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from wms_symbolic.caches import Cache
from wms_symbolic.data.operations.closures import Closure, Site
from wms_symbolic.data.operations.equality import Comparison
from wms_symbolic.data.operations.term_evaluator import Operation, TermEvaluator
from wms_symbolic.data.plans import Each
from wms_symbolic.data.values.building import (
    is_bag,
    is_bool,
    is_operation,
    membership,
    number,
    predicate,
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
from wms_symbolic.language.trees.upcasts import element_of

_ON_SETS: dict[str, Operation] = {"+": python.or_, "*": python.and_, "-": python.sub}
_ON_BAGS: dict[str, Operation] = {"+": python.add, "*": python.and_, "-": python.sub}

# What the operations do to one element's counts.
_ON_COUNTS: dict[str, Callable[[int, int], int]] = {
    "+": python.add,
    "*": min,
    "-": lambda a, b: max(a - b, 0),
}

# With no more candidates, planning anew for the values in hand would cost more than it could save.
_FEW_CANDIDATES = 1 << 10


def _is_member(body: Term) -> Term:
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
    def __init__(self, evaluator: TermEvaluator, comparison: Comparison) -> None:
        self._evaluator = evaluator
        self._sorts = evaluator.sorts
        self._check_distinct = comparison.check_distinct
        self._listers: Cache[Site, Operation | None] = Cache()
        self._combined: dict[tuple[str, Sort], Site] = {}

    def operation(self, operator: str, first: Sort, last: Sort) -> Operation:
        """`+`, `*`, `-`, `!` or `#`."""
        sort = Container("Bag" if is_bag(last) else "Set", element_of(first))
        if operator == "!":
            return partial(self._complement, sort)
        doubtful = operator != "+" and self._sorts.doubts(sort.element)

        def size(a: Value) -> int:
            if doubtful:
                self._check_distinct(a, sort.element)
            return sum(a.counts.values()) if type(a) is Bag else len(a)

        if operator == "#":
            return size
        finite = (_ON_BAGS if is_bag(sort) else _ON_SETS)[operator]
        on_levels = _ON_COUNTS[operator]

        def combine(a: Value, b: Value) -> Value:
            if type(a) is type(b) is frozenset and not doubtful:
                return finite(a, b)
            if type(a) is Comprehension or type(b) is Comprehension:
                return self._combine(operator, sort, a, b)
            if doubtful and a and b:
                self._check_distinct({*a, *b}, sort.element)
            return _at_level(finite(a, b), on_levels(level(a), level(b)))

        return combine

    def convert(self, sort: Sort, value: Value) -> Value:
        """`Set2Bag` or `Bag2Set`, whichever gives `sort`."""
        if type(value) is Comprehension:
            function = value.function
            base = self._defining("convert", sort).value(Comprehension(function.base))
            return self._with(base, sort, {e: min(int(n), 1) for e, n in function.table.items()})
        if is_bag(sort):
            self._check_distinct(value, element_of(sort))
        converted = Bag([(e, 1) for e in value]) if is_bag(sort) else frozenset(value)
        return _at_level(converted, level(value))

    def site(self, term: Binder) -> Site:
        return Site(self._evaluator, term, self._comprehension)

    def _comprehension(self, closure: Closure) -> Value:
        sort = closure.site.term.sort
        elements = self._elements(closure)
        if elements is not None:
            return (
                Bag([(e, closure.at(e)) for e in elements]) if is_bag(sort) else frozenset(elements)
            )
        self._sorts.arisen.add(COMPREHENSION)
        (variable,), body = closure.term.variables, closure.term.body
        others = None if is_bag(sort) else self._evaluator.glance(variable, negation(body))
        return Comprehension(Function(closure)) if others is None else self._all_but(sort, others)

    def _lister(self, site: Site) -> Operation | None:
        """From the captured values, a comprehension's elements, if one plan serves for all."""
        variables, member = site.term.variables, _is_member(site.term.body)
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
        site = closure.site
        if site.captured and site not in self._listers:
            self._listers.keep(site, None)  # planning may evaluate this very comprehension
            self._listers.keep(site, self._lister(site))
        if lister := self._listers.get(site):
            with suppress(EvaluationError):
                return [element for (element,) in lister(*closure.captured)]
        (variable,), body = closure.term.variables, closure.term.body
        return self._evaluator.glance(variable, _is_member(body))

    def _all_but(self, sort: Sort, elements: Iterable[Value]) -> Comprehension:
        self._sorts.arisen.add(COMPREHENSION)
        everything = Closure(self._defining("all", sort), ())
        return Comprehension(Function(everything, dict.fromkeys(elements, False)))

    def _complement(self, sort: Container, value: Value) -> Value:
        is_listable = self._sorts.has_at_most(sort.element, LISTABLE)
        if type(value) is Comprehension:
            function = value.function
            if function.code.term.body == TRUE:
                return frozenset(function.table)
            if is_listable:
                return self._defining("!", sort).value(value)
            base = self._defining("!", sort).value(Comprehension(function.base))
            return self._with(base, sort, {e: int(not held) for e, held in function.table.items()})
        if is_listable:
            universe = self._sorts.values(sort.element)
            self._check_distinct({*universe, *value}, sort.element)
            self._sorts.arisen.add(COMPLEMENT)
            return _at_level(frozenset(universe) - value, 1 - level(value))
        return self._all_but(sort, value)

    def _combine(self, operator: str, sort: Sort, a: Value, b: Value) -> Value:
        """Works on the code of both and on their exceptions apart, so that code does not grow."""
        empty: Value = Bag() if is_bag(sort) else frozenset()
        bases, exceptions = [], set()
        for value in (a, b):
            infinite = type(value) is Comprehension
            bases.append(Comprehension(value.function.base) if infinite else empty)
            exceptions.update(value.function.table if infinite else value)
        self._check_distinct(exceptions, element_of(sort))
        left, right = bases
        if right is empty:
            base = empty if operator == "*" else left
        elif left is empty:
            base = right if operator == "+" else empty
        elif left == right and not (operator == "+" and is_bag(sort)):
            base = empty if operator == "-" else left
        else:
            base = self._defining(operator, sort).value(left, right)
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
            function = function.updated(element, count if is_bag(sort) else count > 0)
        return Comprehension(function)

    def _defining(self, operator: str, sort: Sort) -> Site:
        """The comprehension that defines an operation on the containers `a` and `b`."""
        if (operator, sort) not in self._combined:
            x = Variable("x", element_of(sort))
            body = _on_bags(operator, x, sort) if is_bag(sort) else _on_sets(operator, x, sort)
            term = Binder("bag" if is_bag(sort) else "set", (x,), body, sort)
            self._combined[operator, sort] = self.site(term)
        return self._combined[operator, sort]


def _on_sets(operator: str, x: Variable, sort: Sort) -> Term:
    a, b = (predicate("in", x, Variable(name, sort)) for name in "ab")
    if operator == "convert":
        return predicate("in", x, Variable("a", Container("Bag", x.sort)))
    return TRUE if operator == "all" else membership(operator, a, b)


def _on_bags(operator: str, x: Variable, sort: Sort) -> Term:
    a, b = (Builtin("count", (x, Variable(name, sort)), NAT) for name in "ab")
    match operator:
        case "convert":
            member = predicate("in", x, Variable("a", Container("Set", x.sort)))
            return Builtin("if", (member, number(1), number(0)), NAT)
        case "-":
            return Builtin("max", (Builtin("-", (a, b), INT), number(0)), NAT)
    return Builtin("+" if operator == "+" else "min", (a, b), NAT)
