"""The steps of a model by what an observer sees of them, as the routes of a path.

routes.of({"tau", "run(1)"})      the silent and hidden steps, and those that show as `run(1)`
"""

from collections.abc import Iterable
from functools import cached_property

from wms_symbolic.network.parts import Label, Rule
from wms_symbolic.network.weak_rules import SILENT, WeakRules, first_name
from wms_symbolic.system.transition_system import States, Steps, TransitionSystem
from wms_symbolic.system.union_trees import UnionTree, split


class WeakRoutes:
    """All but `of` are right on the learnt states, and may raise StepError."""

    def __init__(self, space: TransitionSystem, weak: WeakRules) -> None:
        self.space = space
        self.weak = weak
        self._routes: dict[frozenset[str], WeakRoute] = {}
        self._found: dict[Rule, list[tuple[str, Steps]]] = {}

    def of(self, labels: Iterable[str]) -> "WeakRoute":
        if (key := frozenset(labels)) not in self._routes:
            self._routes[key] = WeakRoute(self, key)
        return self._routes[key]

    @cached_property
    def parts(self) -> dict[str, list[Steps]]:
        """By label, maybe with some that never occur."""
        space, weak = self.space, self.weak
        parts = {SILENT: [space.steps(rule) for rule in weak.silent]}
        for rule in weak.visible:
            if rule not in self._found:
                labelled = space.labelled(rule).items()
                self._found[rule] = [(weak.text(label), steps) for label, steps in labelled]
            for text, steps in self._found[rule]:
                parts.setdefault(text, []).append(steps)
        return parts

    def enabled(self, states: States) -> list[str]:
        """The visible labels that some of these states have a step with."""
        labels, domains = self._domains
        self.space.monitor.meter.work += len(labels).bit_length() * self.space.size(states)
        return [labels[index] for index in split(self.space, domains, states)]

    @cached_property
    def _domains(self) -> tuple[list[str], UnionTree[States]]:
        labels = sorted(self.parts.keys() - {SILENT})
        domains = [self.of([label]).steps.enabled(self.space.universe) for label in labels]
        return labels, UnionTree(domains, self._cover)

    def _cover(self, one: States, other: States) -> States:
        """Their union, unless that multiplies their sizes, as with a label for each agent."""
        space, union = self.space, one | other
        most = space.size(one) + space.size(other) + space.monitor.meter.tuning.spare_nodes
        return union if space.size(union) <= most else space.universe


class WeakRoute:
    """There is one such `Route` for each set of labels."""

    exact = True

    def __init__(self, routes: WeakRoutes, labels: frozenset[str]) -> None:
        self._routes = routes
        self._labels = labels

    @cached_property
    def steps(self) -> Steps:
        parts = self._routes.parts
        return self._routes.space.join([s for label in sorted(self._labels) for s in parts[label]])

    @cached_property
    def rules(self) -> list[Rule]:
        weak, names = self._routes.weak, {*map(first_name, self._labels)}
        return [rule for rule in weak.whole if not names.isdisjoint(weak.names(rule) or [SILENT])]

    def admits(self, label: Label) -> bool:
        return self._routes.weak.text(label) in self._labels
