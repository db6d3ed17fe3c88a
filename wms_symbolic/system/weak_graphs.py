"""What a search state by state needs of a model to follow its weak traces.

A *node* is a number for a state, and the initial one is 0. A label is its `WeakRules.text`.
"""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from wms_symbolic.network.parts import Rule, State
from wms_symbolic.network.weak_rules import WeakRules
from wms_symbolic.system.meter import Meter

WeakSteps: TypeAlias = tuple[Sequence[int], Sequence[tuple[str, int]]]
"""The targets of a node's silent steps, and its visible steps with their labels."""


class WeakGraph(Protocol):
    """Its steps raise EvaluationError if they need a term without a value."""

    def steps(self, node: int) -> WeakSteps:
        """They are not remembered. The caller counts the `pair_price`."""

    def steps_by(self, node: int, rule: Rule) -> list[tuple[str, int]]:
        """Those of a visible rule that need not be one of the graph's."""

    def state(self, node: int) -> State: ...


class GraphMaker(Protocol):
    def __call__(
        self, weak: WeakRules, visible: Sequence[Rule], hasty: bool, meter: Meter
    ) -> WeakGraph:
        """With the silent rules and these `visible` ones.

        If it is `hasty`, a step may stand for several, which leaves the weak traces the same.
        """
