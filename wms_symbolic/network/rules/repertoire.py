"""The rules for all transitions of a network, asked for by the actions in their labels.

Without `allow`, n agents can step together in about 2^n ways. A formula names few of those
multi-actions. They are listed, and all the others stay together in a few rules.
"""

from collections.abc import Callable
from functools import cached_property

from wms_symbolic.errors import Undecided
from wms_symbolic.network.parts import Rule, Shape
from wms_symbolic.network.rules.concurrency import Concurrency

FEW_RULES = 2000  # each is a relation to build and apply, so more make a search too slow


class Repertoire:
    """Each method raises Undecided if even its own answer has too many rules."""

    def __init__(self, concurrency: Concurrency) -> None:
        self.concurrency = concurrency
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

    def joints(self) -> tuple[Rule, ...]:
        """Each transition is a sequence of their steps, which together have just its actions.

        The basic rules lack that: with `comm({a|a -> c})` alone, `c` falls apart into `a` and `a`.
        """
        return self._rules(self.concurrency.singles)

    def everything(self) -> tuple[Rule, ...]:
        """All transitions, with a rule for each multi-action."""
        return self._rules(self.concurrency.everything)

    def having(self, shape: Shape) -> tuple[Rule, ...]:
        """The transitions whose label has this shape."""
        return self._rules(self.concurrency.having, shape)

    def avoiding(self, shapes: frozenset[Shape]) -> tuple[Rule, ...]:
        """All other transitions. A companion of these rules may add actions to the label."""
        return self._rules(self.concurrency.avoiding, shapes)

    def _rules(self, find: Callable[..., list[Rule]], *arguments: object) -> tuple[Rule, ...]:
        if (find, arguments) not in self._answers:
            try:
                self._answers[find, arguments] = tuple(find(*arguments))
            except Undecided as refusal:
                self._answers[find, arguments] = refusal
        answer = self._answers[find, arguments]
        if isinstance(answer, Undecided):
            raise answer.with_traceback(None)
        return answer
