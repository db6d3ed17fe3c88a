"""Bounds on a set or bag, as terms over the known variables.

Each of `s <= w`, `s * w == s`, `s - w == {}` and `forall x: D. x in s => x in w` says that `s` lies
inside `w`.
"""

from collections.abc import Iterator, Sequence, Set
from functools import reduce

from wms_symbolic.data.planning.facts import EQUALITIES, Fact, Normaliser, is_known
from wms_symbolic.data.planning.linear_forms import linear
from wms_symbolic.data.planning.number_bounds import LOWER, UPPER, Bounds
from wms_symbolic.data.rewriting.simplification import Simplifier
from wms_symbolic.data.values.building import (
    constant_value,
    is_bag,
    is_operation,
    number,
    predicate,
    sort_name,
    widest,
)
from wms_symbolic.data.values.representation import Comprehension
from wms_symbolic.language.trees.terms import (
    NAT,
    Binder,
    Builtin,
    Container,
    Literal,
    Sort,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import conjunction, free_variables, negation
from wms_symbolic.language.trees.upcasts import element_of

# The values of a sort up to this size serve as the elements, if nothing else says which they are.
_MOST_ELEMENTS = 512


class Inclusion:
    """What some facts say of one unknown set or bag."""

    def __init__(
        self,
        simplifier: Simplifier,
        variable: Variable,
        facts: Sequence[Fact],
        bounds: Bounds,
        unknown: Set[Variable],
    ) -> None:
        self._simplifier = simplifier
        self._variable = variable
        self._bounds = bounds
        self._unknown = unknown
        self._element = element_of(variable.sort)
        self._is_bag = is_bag(variable.sort)
        self._pairs = [
            pair for fact in facts if variable in fact.free for pair in self._inclusions(fact)
        ]

    def arguments(self) -> tuple[Term, ...] | None:
        """Those of `@subsets`: what it lies in, what lies in it, and the range of its size."""
        size = Builtin("#", (self._variable,), NAT)
        least, most = (self._bounds.limit(size, side) for side in (LOWER, UPPER))
        ceilings = list(self._ceilings(self._variable))
        upper = self._joined("*", ceilings) if ceilings else self._by_counts(most)
        if upper and not free_variables(upper):
            upper = self._simplifier.simplify(upper)
        if upper is None or type(constant_value(upper)) is Comprehension:
            return None
        lower = next(self._floors(), self._simplifier.sorts.default_term(self._variable.sort))
        sizes = (linear(most).shifted(1).term(),) if most else ()
        return upper, lower, least or number(0), *sizes

    def _inclusions(self, fact: Fact) -> list[tuple[Term, Term]]:
        """Pairs of which the first lies in the second."""
        match fact.term:
            case Builtin(operator, (left, right)) if _is_collection(left.sort):
                if operator in EQUALITIES:
                    return [(left, right), (right, left)]
                if operator in ("<", "<=", ">", ">="):
                    return [(left, right) if operator[0] == "<" else (right, left)]
            case Binder("forall", (element,), body):
                return self._by_elements(element, negation(body))
            case Builtin("!", (Binder("exists", (element,), body),)):
                return self._by_elements(element, body)
        for form, _ in fact.constraints:
            match [*form.factors.items()]:
                case [(Builtin("#", (part,)), factor)] if _is_collection(part.sort):
                    if 0 <= -form.constant < factor:
                        return [(part, self._simplifier.sorts.default_term(part.sort))]
        return []

    def _by_elements(self, element: Variable, denied: Term) -> list[tuple[Term, Term]]:
        """From something that holds of no element, such as `x in s && x > 3`."""
        variable = self._variable
        if element.sort != self._element or element == variable:
            return []
        facts = Normaliser(self._simplifier, {element}).facts([denied])
        unknown = self._unknown - {element}
        open_facts = [fact for fact in facts if not unknown.isdisjoint(fact.free)]
        if len(open_facts) != 1:
            return []
        (fact,) = open_facts
        allowed = negation(conjunction([other.term for other in facts if other is not fact]))
        match fact.term:
            case Builtin("in", (member, container)) if (member, container) == (element, variable):
                support = Builtin("Bag2Set", (variable,), Container("Set", element.sort))
                bound = Binder("set", (element,), allowed, support.sort, element.at)
                return [(support if self._is_bag else variable, bound)]
        count = Builtin("count", (element, variable), NAT)
        if len(facts) == len(fact.constraints) == 1:
            form = fact.constraints[0].form
            most = form.without(count).shifted(-1).term()
            if form.factors.get(count) == -1 and form.is_whole and is_known(most, unknown):
                if is_operation(most, "count") and most.arguments[0] == element:
                    other = most.arguments[1]
                    return [] if element in free_variables(other) else [(variable, other)]
                body = Builtin("max", (most, number(0)), NAT)
                sort = Container("Bag", element.sort)
                return [(variable, Binder("bag", (element,), body, sort, element.at))]
        return []

    def _ceilings(self, subject: Term) -> Iterator[Term]:
        for small, large in self._pairs:
            ceiling = self._ceiling(large)
            if ceiling and (found := self._inside(subject, small, ceiling)):
                yield found

    def _floors(self) -> Iterator[Term]:
        for small, large in self._pairs:
            is_finite = sort_name(small.sort) in ("FSet", "FBag")
            if large == self._variable and is_finite and self._is_usable(small):
                yield small

    def _is_usable(self, term: Term) -> bool:
        """Whether it is known, and has only elements that the variable may have."""
        return is_known(term, self._unknown) and element_of(term.sort) == self._element

    def _ceiling(self, term: Term) -> Term | None:
        """A known term in which this one lies."""
        if is_known(term, self._unknown):
            return term
        match term:
            case Builtin("-", (left, _)):
                return self._ceiling(left)
            case Builtin("*", (left, right)):
                return self._ceiling(left) or self._ceiling(right)
        return None

    def _inside(self, subject: Term, term: Term, ceiling: Term) -> Term | None:
        """A known term in which `subject` lies, given that `term` lies in `ceiling`."""
        if term == subject:
            return ceiling
        match term:
            case Builtin("+", (left, right)):
                return self._inside(subject, left, ceiling) or self._inside(subject, right, ceiling)
            case (
                Builtin("-", (left, right))
                | Builtin("*", (left, Builtin("!", (right,))))
                | Builtin("*", (Builtin("!", (right,)), left))
            ):
                removed = self._ceiling(right)
                return removed and self._inside(
                    subject, left, self._joined("+", [ceiling, removed])
                )
        return None

    def _by_counts(self, most: Term | None) -> Term | None:
        """The largest value, from bounds on the size or on the count of each possible element."""
        variable, sorts = self._variable, self._simplifier.sorts
        support = Builtin("Bag2Set", (variable,), Container("Set", self._element))
        members = next(self._ceilings(support), None) if self._is_bag else None
        if members and most:
            element = Variable("@element", self._element)
            member = predicate("in", element, members)
            body = Builtin("if", (member, Builtin("max", (most, number(0)), NAT), number(0)), NAT)
            return Binder("bag", (element,), body, Container("Bag", self._element), variable.at)
        if not sorts.has_at_most(self._element, _MOST_ELEMENTS):
            return None
        values = sorts.values(self._element)
        if not self._is_bag:
            return most and Literal(frozenset(values), variable.sort)
        entries: list[Term] = []
        for value in (Literal(value, self._element) for value in values):
            count = self._bounds.limit(Builtin("count", (value, variable), NAT), UPPER) or most
            if count is None:
                return None
            entries += [value, count]
        return Builtin("bag", tuple(entries), variable.sort, variable.at)

    def _joined(self, operator: str, terms: Sequence[Term]) -> Term:
        on = self._simplifier.on
        return reduce(lambda a, b: on(operator, widest([a.sort, b.sort]), a, b), terms)


def _is_collection(sort: Sort) -> bool:
    return type(sort) is Container and sort.kind != "List"
