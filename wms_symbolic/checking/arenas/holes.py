"""Where an arena may lack steps, because they cannot be computed."""

from collections.abc import Iterable
from contextlib import suppress

from wms_symbolic.checking.formulas.normal_form import (
    Environment,
    Expression,
    Node,
    Pattern,
    descendants,
)
from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.network.parts import Rule, Shape
from wms_symbolic.network.rules.instances import Given, dealt
from wms_symbolic.system.transition_system import PartialSystem, States, union


class Holes:
    """Among the states `inner`. With `labelled`, a step whose label is unknown counts too."""

    def __init__(self, space: PartialSystem, inner: States) -> None:
        self.space = space
        self.instances = space.instances
        self.wanted: dict[tuple[Rule, Given], None] = {}
        """Instances whose labels might narrow down a quantifier."""
        self._inner = inner
        self._of_rules: dict[tuple[Rule, bool], States] = {}
        self._of_groups: dict[int, States] = {}
        self._found: dict[object, dict[Rule, States]] = {}

    def of(self, rule: Rule, labelled: bool) -> States:
        """Where the rule may have a step that is missing, with or without companions."""
        if (rule, labelled) not in self._of_rules:
            space = self.space
            own = space.holes(rule, labelled, self._inner)
            beside = union(self.space, map(self._of_group, rule.companions))
            if beside != space.empty:
                own |= space.steps(rule).enabled(beside)
            self._of_rules[rule, labelled] = own
        return self._of_rules[rule, labelled]

    def having(self, shape: Shape, labelled: bool) -> dict[Rule, States]:
        """The general rules of this shape that have holes, with those."""
        if (shape, labelled) not in self._found:
            rules = self.instances.general.having(shape)
            self._found[shape, labelled] = self._by_rule(rules, labelled)
        return self._found[shape, labelled]

    def avoiding(self, shapes: frozenset[Shape]) -> dict[Rule, States]:
        """The same for all other shapes, whose labels do not matter."""
        if shapes not in self._found:
            self._found[shapes] = self._by_rule(self.instances.general.avoiding(shapes), False)
        return self._found[shapes]

    @property
    def anywhere(self) -> States:
        return union(self.space, self.avoiding(frozenset()).values())

    def open_patterns(self, root: Node, number: int, environment: Environment) -> list[Pattern]:
        """Those that mention this variable, and that may match a label which is not known."""
        patterns = (node for node in descendants(root) if isinstance(node, Pattern))
        return [p for p in patterns if number in p.mentions and self._is_open(p, environment)]

    def _is_open(self, pattern: Pattern, environment: Environment) -> bool:
        left = self.space.empty
        for rule, states in self.having(pattern.shape, True).items():
            for given in instances_for(pattern, environment, rule):
                instance = self.instances.find(rule, given)
                if instance is None:
                    self.wanted[rule, given] = None
                left |= states if instance is None else states & self.of(instance, True)
        return left != self.space.empty

    def _by_rule(self, rules: Iterable[Rule], labelled: bool) -> dict[Rule, States]:
        found = {rule: self.of(rule, labelled) for rule in rules}
        return {rule: states for rule, states in found.items() if states != self.space.empty}

    def _of_group(self, group: tuple[Rule, ...]) -> States:
        """Each joint of a group leads one of its rules, so their companions add no hole."""
        if id(group) not in self._of_groups:
            holes = (self.space.holes(rule, False, self._inner) for rule in group)
            self._of_groups[id(group)] = union(self.space, holes)
        return self._of_groups[id(group)]


def instances_for(pattern: Pattern, environment: Environment, rule: Rule) -> list[Given]:
    """Those of a rule of the pattern's shape, for the arguments whose values are known."""

    def value(argument: Expression | None) -> Value | None:
        if argument is not None and argument.known(environment):
            with suppress(EvaluationError):
                return argument.value(environment)
        return None

    return list(dealt(rule, [(s, [value(one) for one in own]) for s, own in pattern.actions]))
