"""Builtins on finite sets and bags in parts, element by element.

A set has a Boolean for each element and a bag a count. So `s + t` is an `||` for each element,
`s <= t` is a conjunction, and `#s` counts the Booleans. An infinite set or bag is taken whole.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from itertools import product
from operator import and_

from wms_symbolic.data.three_valued import joined
from wms_symbolic.data.values.building import parameters
from wms_symbolic.data.values.representation import Value, ordered
from wms_symbolic.graphs import unions
from wms_symbolic.language.trees.terms import BOOL, INT, Builtin, Sort
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.shapes import BagShape, Key, MemberShape
from wms_symbolic.symbolic.guarded.alternatives import (
    Algebra,
    Guarded,
    Operation,
    Shaped,
    all_plain,
)
from wms_symbolic.symbolic.guarded.arithmetic import Arithmetic

_Members = dict[Key, Guarded]

_ON_MEMBERS: dict[str, Callable[[bool, bool], bool]] = {
    "+": lambda a, b: a or b,
    "*": lambda a, b: a and b,
    "-": lambda a, b: a and not b,
    "<=": lambda a, b: b or not a,
}


class Memberships:
    def __init__(self, algebra: Algebra, arithmetic: Arithmetic) -> None:
        self._algebra = algebra
        self._arithmetic = arithmetic
        self._on_numbers = cache(self._new_on_numbers)

    def operation(self, term: Builtin, listed: Operation) -> Operation | None:
        """None unless it is on sets or bags. `listed` takes the values that are not in parts."""
        shapes = self._algebra.shapes
        made, last = shapes.of(term.sort), shapes.of(term.arguments[-1].sort)
        if term.operator in ("set", "bag") and isinstance(made, MemberShape):
            return lambda values: self._literal(made, values) if made.is_exact else listed(values)
        if not isinstance(last, MemberShape):
            return None
        in_parts: Callable[..., Guarded]
        match term.operator:
            case "in" | "count":
                return partial(self._look_up, last, term.sort, listed)
            case "+" | "-" | "*":
                in_parts = partial(self._combine, last, term.operator)
            case "<" | "<=" | ">" | ">=":
                in_parts = partial(self._include, last, term.operator)
            case "#":
                in_parts = partial(self._size, last)
            case "pick":
                in_parts = partial(self._pick, last)
            case "Set2Bag" | "Bag2Set" if isinstance(made, MemberShape):
                in_parts = partial(self._convert, made)
            case "@finite":
                in_parts = lambda _: True  # noqa: E731
            case _:
                return None

        def operation(values: Sequence[Guarded]) -> Guarded:
            if Shaped not in map(type, values):
                return listed(values)
            finite = [found for value in values if (found := self._finite(last, value))]
            if len(finite) < len(values):
                return listed(values)
            known = reduce(and_, [guard for guard, _ in finite])
            return self._algebra.merge(term.sort, [(known, in_parts(*[p for _, p in finite]))])

        return operation

    def elements(self, value: Guarded) -> tuple[Bdd, dict[Value, Bdd]] | None:
        """Where a container in parts is known, and where it has each element."""
        shape = value.shape if type(value) is Shaped else None
        if not isinstance(shape, MemberShape) or not (finite := self._finite(shape, value)):
            return None
        known, members = finite
        found = {}
        for key in sorted(members, key=shape.rank):
            present, absent = self._algebra.truth(self._is_member(shape, members[key]))
            found[key[1]] = finite[0] & present
            known &= present | absent
        return known, found

    def _finite(self, shape: MemberShape, value: Guarded) -> tuple[Bdd, _Members] | None:
        algebra = self._algebra
        cases = algebra.by_head(shape, [(algebra.true, value)]).cases
        if cases.keys() != {shape.empty} or not shape.is_exact:
            return None
        return cases[shape.empty][0], dict(cases[shape.empty][1])

    def _literal(self, shape: MemberShape, values: Sequence[Guarded]) -> Guarded:
        algebra, is_bag = self._algebra, type(shape) is BagShape
        entries = (
            zip(values[::2], values[1::2], strict=True) if is_bag else [(v, True) for v in values]
        )
        known, members, absent = algebra.true, dict[Key, Guarded](), shape.default(None)
        for element, count in entries:
            cases = algebra.cases(element)
            known &= algebra.any(cases.values()) & algebra.known(count)
            for value, where in cases.items():
                key = shape.empty, value
                part = algebra.merge(shape.codomain, [(where, count), (~where, absent)])
                members[key] = (
                    self._part(shape, "+", members[key], part) if key in members else part
                )
        return Shaped(shape, {shape.empty: (known, members)})

    def _look_up(
        self, shape: MemberShape, sort: Sort, listed: Operation, values: Sequence[Guarded]
    ) -> Guarded:
        algebra, (element, container) = self._algebra, values
        if type(container) is not Shaped or not shape.is_exact:
            return listed(values)
        answers = []
        for head, (guard, parts) in container.cases.items():
            if head != shape.empty:
                answers.append((guard, listed((element, head))))
                continue
            for value, where in algebra.cases(element).items():
                part = algebra.part(shape, parts, (head, value))
                answers.append(
                    (guard & where, self._is_member(shape, part) if sort is BOOL else part)
                )
        return algebra.merge(sort, answers)

    def _combine(
        self, shape: MemberShape, operator: str, ours: _Members, theirs: _Members
    ) -> Shaped:
        absent = shape.default(None)
        members = {} if operator == "*" else dict(ours)
        for key, part in theirs.items():
            if operator == "+" or key in ours:
                members[key] = self._part(shape, operator, ours.get(key, absent), part)
        return Shaped(shape, {shape.empty: (self._algebra.true, members)})

    def _include(self, shape: MemberShape, operator: str, *sides: _Members) -> Guarded:
        algebra, absent = self._algebra, shape.default(None)

        def included(ours: _Members, theirs: _Members) -> tuple[Bdd, Bdd]:
            truth = algebra.true, algebra.false
            for key in sorted(ours, key=shape.rank, reverse=True):
                part = self._part(shape, "<=", ours[key], theirs.get(key, absent))
                truth = joined(False, truth, algebra.truth(part))
                algebra.tick(truth[0])
            return truth

        small, large = sides if "<" in operator else sides[::-1]
        truth = included(small, large)
        if "=" not in operator:
            truth = joined(False, truth, included(large, small)[::-1])
        return algebra.boolean(*truth)

    def _size(self, shape: MemberShape, members: _Members) -> Guarded:
        """Adds one element after the other, up to a total that no reached state has.

        Adders would take fewer operations, but their diagrams are much like that of parity, on
        which OxiDD's cache fails.
        """
        algebra = self._algebra
        counts = [
            [(n, where) for n, where in algebra.cases(members[key]).items() if isinstance(n, int)]
            for key in sorted(members, key=shape.rank, reverse=True)
        ]
        most = algebra.meter.tuning.first_total
        while True:
            totals = {0: algebra.true}
            for cases in counts:
                pairs = product(cases, totals.items())
                totals = unions((min(n + total, most), c & d) for (n, c), (total, d) in pairs)
                algebra.meter.work += 2 * len(cases) * len(totals)
                algebra.tick(totals.get(most))
            algebra.prunings += most in totals
            if most not in totals or not algebra.is_reached(totals.pop(most)):
                return algebra.choice(totals)
            most *= 2

    def _pick(self, shape: MemberShape, members: _Members) -> Guarded:
        algebra = self._algebra
        cases, none = {}, algebra.true
        for element in ordered([key[1] for key in members]):
            present, absent = algebra.truth(self._is_member(shape, members[shape.empty, element]))
            if algebra.possible(none & present):
                cases[element] = none & present
            none &= absent
        return algebra.choice(cases)

    def _convert(self, made: MemberShape, members: _Members) -> Shaped:
        algebra = self._algebra
        parts = {
            (made.empty, element): algebra.apply(int, [part])
            if type(made) is BagShape
            else self._on_numbers(">")([part, 0])
            for (_, element), part in members.items()
        }
        return Shaped(made, {made.empty: (algebra.true, parts)})

    def _is_member(self, shape: MemberShape, part: Guarded) -> Guarded:
        return self._on_numbers(">")([part, 0]) if type(shape) is BagShape else part

    def _part(self, shape: MemberShape, operator: str, one: Guarded, other: Guarded) -> Guarded:
        """What the operator makes of one element's parts on both sides."""
        if type(shape) is not BagShape:
            return self._plainly(_ON_MEMBERS[operator], (one, other))
        result = self._on_numbers("min" if operator == "*" else operator)([one, other])
        return self._on_numbers("max")([result, 0]) if operator == "-" else result

    def _new_on_numbers(self, operator: str) -> Operation:
        term = Builtin(operator, parameters([INT, INT]), INT)
        listed = partial(self._plainly, self._algebra.shapes.evaluator.operation(term))
        return self._arithmetic.operation(term, listed) or listed

    def _plainly(self, operation: Callable[..., Value], values: Sequence[Guarded]) -> Guarded:
        return operation(*values) if all_plain(values) else self._algebra.apply(operation, values)
