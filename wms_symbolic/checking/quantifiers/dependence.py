"""Works out how a formula's truth depends on one variable, outside finitely many special values.

    `[a(n)]false && val(n != 7)`:   special are 7 and the arguments of `a`; for the rest it is true

This is an abstract interpretation of the normal form. Variables without a value in the
environment are arbitrary, and each conclusion holds whatever their values are.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from wms_symbolic.checking.arenas.arena import Arena
from wms_symbolic.checking.formulas.normal_form import (
    ORDERINGS,
    Call,
    Environment,
    Equation,
    Junction,
    Modal,
    Node,
    Pattern,
    Predicate,
    Quantified,
    Test,
)
from wms_symbolic.checking.quantifiers.candidates import Candidates, Values
from wms_symbolic.checking.quantifiers.representatives import NUMBERS, members
from wms_symbolic.errors import EvaluationError


class Rest(IntEnum):
    """What the formula is for the values that are not special; later members say less."""

    FALSE = 0
    TRUE = 1
    ALIKE = 2  # the same for all of them
    ORDERED = 3  # the same for numbers with no special value between them
    VARIED = 4


class Effort(IntEnum):
    """What is used to single out values; each member adds to the one before."""

    LABELS = 0  # and plain comparisons
    GUARDS = 1
    SEARCH = 2  # for the solutions of guards that have no bound in sight


class Split(NamedTuple):
    special: Values
    rest: Rest


_ALIKE, _VARIED = Split({}, Rest.ALIKE), Split({}, Rest.VARIED)


class Dependence(NamedTuple):
    """The question about the variable `number`.

    `ahead` says that the subformula may be about states beyond an incomplete arena, where any
    label could occur. `assumed` has the fixpoints being tried as constant. `unlisted` says that
    the subformula is an action formula that may match labels which the arena lacks.
    """

    arena: Arena
    candidates: Candidates
    number: int
    environment: Environment
    effort: Effort
    ahead: bool
    assumed: Mapping[Equation, Rest]
    memo: dict[object, Split]
    unlisted: bool = False

    def split(self, node: Node) -> Split:
        if self.number not in node.free and not node.data:
            return _ALIKE
        key = node, self.ahead, frozenset(node.calls & self.assumed.keys())
        if key not in self.memo:
            self.arena.tick()
            self.memo[key] = self._split(node)
        return self.memo[key]

    def _split(self, node: Node) -> Split:
        match node:
            case Test():
                return self._test(node)
            case Predicate():
                return self._predicate(node) if self.number in node.mentions else _ALIKE
            case Pattern():
                special = self.candidates.of_pattern(node, self.number, self.environment)
                if special is None:
                    return _VARIED
                return Split(special, Rest.ALIKE if self.unlisted else Rest(not node.expected))
            case Junction():
                return self._junction(node)
            case Quantified():
                return self._quantified(node)
            case Modal():
                return self._beyond(node, self._modal(node))
        assert isinstance(node, Call)
        return self._beyond(node, self._call(node))

    def _beyond(self, node: Node, found: Split) -> Split:
        """What predicates say in an incomplete arena need not hold in the states beyond it."""
        if node.reads and not self.arena.complete:
            return Split(found.special, max(found.rest, Rest.ALIKE))
        return found

    def _predicate(self, node: Predicate) -> Split:
        if self.effort == Effort.LABELS:
            return _VARIED
        if found := self._in_states((node,), True) or self._in_states((node,), False):
            return found
        points = self.candidates.in_states.thresholds(node, self.number, self.environment)
        return _VARIED if points is None else Split(dict.fromkeys(points), Rest.ORDERED)

    def _in_states(self, guards: tuple[Node, ...], truth: bool) -> Split | None:
        found = self.candidates.in_states.of_guards(guards, truth, self.number, self.environment)
        return found and Split(found.values, Rest.ALIKE if found.is_partial else Rest(not truth))

    def _test(self, test: Test) -> Split:
        try:
            if test.expression.known(self.environment):
                return Split({}, Rest(test.holds(self.environment)))
            found = self._comparison(test) if self.number in test.mentions else _ALIKE
        except EvaluationError:
            found = _VARIED if self.number in test.mentions else _ALIKE
        if self.effort > Effort.LABELS and found.rest > Rest.ALIKE:
            for truth in (True, False):
                special = self._solutions((test,), truth)
                if special is not None:
                    return Split(special, Rest(not truth))
        return found

    def _comparison(self, test: Test) -> Split:
        if test.comparison is None:
            return _VARIED
        operator, left, right = test.comparison
        if right.variable == self.number:
            left, right = right, left
        if left.variable != self.number or not right.known(self.environment):
            return _VARIED
        special = {right.value(self.environment): None}
        if operator not in ORDERINGS:
            return Split(special, Rest((operator == "!=") == test.expected))
        return Split(special, Rest.ORDERED) if left.term.sort in NUMBERS else _VARIED

    def _junction(self, node: Junction) -> Split:
        operands = node.operands()
        if self.effort > Effort.LABELS and (found := self._guards(node.conjunctive, operands)):
            return found
        return _combine(node.conjunctive, (self.split(operand) for operand in operands))

    def _guards(self, conjunctive: bool, operands: list[Node]) -> Split | None:
        """Solves the data operands together: first the tests alone, then with the predicates."""
        known = frozenset(self.environment)
        for reading in (False, True):
            data = [p for p in operands if p.data and (reading or not p.reads)]
            if not any(self.number in p.mentions for p in data):
                continue
            related = tuple(p for p in data if p.reads or not p.mentions <= known)
            alone = tuple(p for p in related if p.mentions - known <= {self.number})
            is_about = any(self.number in p.mentions for p in alone)
            for chosen in dict.fromkeys((alone if is_about else related, related)):
                if any(p.reads for p in chosen):
                    found = self._in_states(chosen, conjunctive)
                    if found and found.rest != Rest.ALIKE:
                        return found
                elif not reading and (special := self._solutions(chosen, conjunctive)) is not None:
                    return Split(special, Rest(not conjunctive))
        return None

    def _solutions(self, guards: tuple[Node, ...], truth: bool) -> Values | None:
        search = self.effort == Effort.SEARCH
        return self.candidates.of_guards(guards, truth, self.number, self.environment, search)

    def _quantified(self, node: Quantified) -> Split:
        found = self.split(node.body)
        if found.rest != Rest.VARIED or self.effort == Effort.LABELS:
            return found
        # A comparison with the inner variable says more once that has each of its own values.
        own = self._replace(number=node.number, assumed={}, memo={})
        inner = own._about(node.body).split(node.body)
        values = members(inner.special, node.variable.sort)
        if inner.rest != Rest(node.conjunctive) or values is None:
            return found
        environments = ({**self.environment, node.number: value} for value in values)
        splits = (self._replace(environment=e, memo={}).split(node.body) for e in environments)
        return _combine(node.conjunctive, splits)

    def _modal(self, node: Modal) -> Split:
        neutral = Rest(node.conjunctive)
        action = self._about(node.action).split(node.action)
        if action.rest == Rest.FALSE:
            return Split(action.special, Rest.ALIKE if self.ahead else neutral)
        body = self._further().split(node.body)
        if body.rest == neutral:
            return body
        return Split(action.special | body.special, max(action.rest, body.rest, Rest.ALIKE))

    def _about(self, node: Node) -> "Dependence":
        """The known labels do not bound a variable that this gives to an open input."""
        holes = self.arena.holes
        unlisted = holes and holes.open_patterns(node, self.number, self.environment)
        return self._replace(unlisted=True) if unlisted else self

    def _further(self) -> "Dependence":
        return self if self.arena.complete else self._replace(ahead=True)

    def _call(self, node: Call) -> Split:
        equation = node.equation
        passed = any(self.number in argument.free for argument in node.arguments)
        if not node.enters:
            if equation in self.assumed:
                return Split({}, self.assumed[equation])
            return _VARIED if passed else _ALIKE
        inside = self._further()
        assumed = {**self.assumed, equation: Rest(equation.greatest)}
        found = inside._replace(assumed=assumed).split(equation.body)
        if found.rest <= Rest.TRUE:
            return found
        found = inside.split(equation.body)
        return Split(found.special, Rest.VARIED) if passed else found


def _combine(conjunctive: bool, splits: Iterable[Split]) -> Split:
    special: Values = {}
    rest = Rest(conjunctive)
    for split in splits:
        if split.rest == Rest(not conjunctive):
            return split
        special |= split.special
        rest = max(rest, split.rest)
    return Split(special, rest)
