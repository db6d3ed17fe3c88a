"""Rules with given values for some of their data.

The steps of `sum n: Nat. read(n)` cannot be listed, but those of its instance for `n = 5` can.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, permutations, product
from math import factorial, prod
from typing import TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.network.parts import Rule, Shape
from wms_symbolic.network.rules.repertoire import Repertoire

Given: TypeAlias = tuple[tuple[int, Value], ...]
"""Values for some columns of a rule, in the order of the columns."""

_MOST_ORDERS = 720  # 6!: with more ways to deal out the actions, the rule stays whole


def dealt(
    rule: Rule, actions: Sequence[tuple[Signature, Sequence[Value | None]]]
) -> Iterator[Given]:
    """Instances that together have the rule's steps with these actions, which have its shape.

    An argument that is None may have any value.
    """
    if prod(factorial(count) for _, count in rule.shape) > _MOST_ORDERS:
        yield ()
        return
    signatures = dict.fromkeys(signature for signature, _ in actions)
    values = [v for s in signatures for other, own in actions if other == s for v in own]
    alike = [[columns for other, columns in rule.actions if other == s] for s in signatures]
    for order in product(*map(permutations, alike)):
        columns = chain.from_iterable(chain.from_iterable(order))
        given = {c: value for c, value in zip(columns, values, strict=True) if value is not None}
        yield tuple(sorted(given.items()))


class Instances(Repertoire):
    """The rules of a `general` repertoire, and the instances that were added to them."""

    def __init__(self, general: Repertoire) -> None:
        super().__init__(general.concurrency)
        self.general = general
        self.is_light = general.is_light
        self._made: dict[tuple[Rule, Given], Rule] = {}
        self._by_shape: dict[Shape, list[Rule]] = {}

    def __len__(self) -> int:
        return len(self._made)

    def having(self, shape: Shape) -> tuple[Rule, ...]:
        return (*self.general.having(shape), *self._by_shape.get(shape, ()))

    def avoiding(self, shapes: frozenset[Shape]) -> tuple[Rule, ...]:
        added = (rule for rule in self._made.values() if rule.shape not in shapes)
        return (*self.general.avoiding(shapes), *added)

    def find(self, rule: Rule, given: Given) -> Rule | None:
        return self._made.get((rule, given)) if given else rule

    def add(self, rule: Rule, given: Given) -> None:
        """`rule` is one that the general repertoire has for its shape."""
        instance = self._made[rule, given] = replace(rule, given=given)
        self._by_shape.setdefault(rule.shape, []).append(instance)

    def clear(self) -> None:
        self._made, self._by_shape = {}, {}

    def arguments(self, shape: Shape, signature: Signature, position: int) -> dict[Value, None]:
        """The values that are given for one argument of an action, in labels of this shape."""
        return {
            value: None
            for rule in self._by_shape.get(shape, ())
            for other, columns in rule.actions
            for column, value in rule.given
            if other == signature and columns[position] == column
        }
