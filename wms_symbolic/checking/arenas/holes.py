"""Where a partial space may lack steps, because they cannot be computed.

In `P = sum n: Nat. read(n) . Q(n)` the state at `P` is a *hole* of the rule for `read`. It is no
hole of that rule's instance for `n = 5`, once the space has that.
"""

from collections.abc import Iterable

from wms_symbolic.checking.formulas.normal_form import Environment, Node, Pattern, descendants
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

    def left(self, rule: Rule, given: Given, labelled: bool) -> States:
        """The rule's holes that remain in an instance, which are all if the space lacks that."""
        holes, instance = self.of(rule, labelled), self.instances.find(rule, given)
        return holes if instance is None else holes & self.of(instance, labelled)

    def _is_open(self, pattern: Pattern, environment: Environment) -> bool:
        rules = self.having(pattern.shape, True)
        pairs = [(r, given) for r in rules for given in instances_for(pattern, environment, r)]
        self.wanted |= dict.fromkeys(pair for pair in pairs if self.instances.find(*pair) is None)
        return any(self.left(*pair, True) != self.space.empty for pair in pairs)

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
    actions = [
        (signature, [argument and argument.value_if_known(environment) for argument in arguments])
        for signature, arguments in pattern.actions
    ]
    return list(dealt(rule, actions))
