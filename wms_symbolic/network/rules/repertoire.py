"""The rules for all transitions of a network, asked for by the actions in their labels.

Without `allow`, n agents can step together in about 2^n ways. A formula names few of those
multi-actions. They are listed, and all the others stay together in a few rules.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from wms_symbolic.errors import Undecided
from wms_symbolic.network.parts import Rule, Shape

if TYPE_CHECKING:
    from wms_symbolic.network.rules.concurrency import Concurrency

FEW_RULES = 2000  # each is a relation to build and apply, so more make a search too slow


class Repertoire:
    """Each method raises Undecided if even its own answer has too many rules."""

    def __init__(self, lone: Sequence[Rule], concurrency: "Concurrency | None") -> None:
        """No other step joins one by the `lone` rules."""
        self._lone = lone
        self._concurrency = concurrency
        self._answers: dict[object, tuple[Rule, ...] | Undecided] = {}

    @cached_property
    def is_light(self) -> bool:
        """Whether all transitions are few enough to search by, where basic steps would do."""
        try:
            found = list(self.avoiding(frozenset()))
            groups: set[int] = set()
            for rule in found:
                found += [r for group in rule.companions if id(group) not in groups for r in group]
                groups.update(map(id, rule.companions))
            return len(set(found)) <= FEW_RULES or bool(self.everything())
        except Undecided:
            return False

    def everything(self) -> tuple[Rule, ...]:
        """All transitions, with a rule for each multi-action."""
        return self._rules(None, lambda joints: joints.rules(), lambda _: True)

    def having(self, shape: Shape) -> tuple[Rule, ...]:
        """The transitions whose label has this shape."""
        return self._rules(
            ("having", shape), lambda joints: joints.having(shape), lambda own: own == shape
        )

    def avoiding(self, shapes: frozenset[Shape]) -> tuple[Rule, ...]:
        """All other transitions. A companion of these rules may add actions to the label."""
        return self._rules(
            ("avoiding", shapes),
            lambda joints: joints.avoiding(shapes),
            lambda own: own not in shapes,
        )

    def _rules(
        self,
        key: object,
        concurrent: Callable[["Concurrency"], list[Rule]],
        fits: Callable[[Shape], bool],
    ) -> tuple[Rule, ...]:
        answer = self._answers.get(key)
        if answer is None:
            try:
                joined = concurrent(self._concurrency) if self._concurrency else []
                answer = (*joined, *[rule for rule in self._lone if fits(rule.shape)])
            except Undecided as refusal:
                answer = refusal
            self._answers[key] = answer
        if isinstance(answer, Undecided):
            raise answer.with_traceback(None)
        return answer
