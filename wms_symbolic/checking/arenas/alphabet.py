"""Finds the labels of an arena that match an action, and the steps that a set of labels selects.

Labels cost much more to learn than steps, so it asks for those of a shape only when their data
matters. Any method may thus raise StepError.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import chain
from operator import itemgetter, or_
from typing import Any, TypeAlias

from wms_symbolic.checking.arenas.arena import Arena
from wms_symbolic.checking.arenas.label_sets import EVERYTHING, LabelSet
from wms_symbolic.data.values.carrying import carries
from wms_symbolic.data.values.representation import Value
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.network.parts import Label, Rule, Shape, shape_of
from wms_symbolic.system.transition_system import States, Steps
from wms_symbolic.system.union_trees import UnionTree, split

# Under None are the labels with a stuck term among the arguments of the key.
_Index: TypeAlias = dict[tuple[Value, ...] | None, list[tuple[Label, tuple[Value, ...]]]]


class Alphabet:
    is_whole = True

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.space = arena.space
        self._numbers: dict[Shape | Label, int] = {}
        self._numbered: dict[int, Any] = {}
        self._agents: dict[int, Alphabet] = {}
        self._shares: dict[int, dict[int, tuple[Rule, ...]]] = {}
        self._labels: dict[Shape, dict[Label, list[Steps]]] = {}
        self._steps: dict[Label, list[Steps]] = {}
        self._indexes: dict[tuple[Shape, Signature, tuple[int, ...]], _Index] = {}
        self._unions: dict[Shape, tuple[dict[Label, int], UnionTree[Steps]]] = {}
        self._domains: dict[object, UnionTree[States]] = {}
        self._selections: dict[LabelSet, Selection] = {}
        self._joined: dict[frozenset[Steps], Steps] = {}

    def number(self, item: Shape | Label) -> int:
        number = self._numbers.setdefault(item, len(self._numbers))
        self._numbered[number] = item
        return number

    def among(self, agent: int) -> "Alphabet":
        """The same labels, on just the steps in which this agent takes part."""
        if agent not in self._agents:
            self._agents[agent] = _AgentsAlphabet(self, agent)
        return self._agents[agent]

    def able(self, agent: int) -> States:
        """The inner states in which the agent can take part in a step, and so in a basic one."""
        rules = self.share(self.space.network.rules, agent)
        return self.join([self.space.steps(rule) for rule in rules]).enabled(self.arena.inner)

    def deadlocks(self, states: States) -> States:
        """Those of these states that are inner, and have no step."""
        return self.arena.minus(states & self.arena.inner, self.select(EVERYTHING).enabled)

    def share(self, rules: Sequence[Rule], agent: int) -> tuple[Rule, ...]:
        """The agent's part in some rules that the network keeps."""
        if id(rules) not in self._shares:
            pairs = grouped(((a, rule) for rule in rules for a in rule.agents), itemgetter(0))
            self._shares[id(rules)] = {
                own: tuple(rule.involving(own) for _, rule in found) for own, found in pairs.items()
            }
        return self._shares[id(rules)].get(agent, ())

    def shaped(self, *shapes: Shape) -> LabelSet:
        return LabelSet(False, shapes=frozenset(map(self.number, shapes)))

    def listed(self, shape: Shape, labels: Iterable[Label]) -> LabelSet:
        number = self.number(shape)
        return LabelSet(False, labels=frozenset((number, self.number(one)) for one in labels))

    def rules(self, labels: LabelSet) -> list[Rule]:
        """Those that have the steps with these labels, and perhaps some more."""
        named = [self._rules(self._numbered[shape]) for shape in labels.named_shapes()]
        return [*chain.from_iterable(named), *self._other_rules(labels)]

    def _rules(self, shape: Shape) -> tuple[Rule, ...]:
        return self.space.network.repertoire.having(shape)

    def _other_rules(self, labels: LabelSet) -> tuple[Rule, ...]:
        named = frozenset([self._numbered[shape] for shape in labels.named_shapes()])
        return self.space.network.repertoire.avoiding(named) if labels.default else ()

    def labels(self, shape: Shape) -> dict[Label, list[Steps]]:
        """All labels of this shape that occur, and perhaps some more, with their steps."""
        if shape not in self._labels:
            found: dict[Label, list[Steps]] = {}
            for rule in self._rules(shape):
                for label, steps in self.space.labelled(rule).items():
                    found.setdefault(label, []).append(steps)
            self._labels[shape] = found
        return self._labels[shape]

    def matching(
        self, shape: Shape, signature: Signature, known: dict[int, Value]
    ) -> list[tuple[Label, tuple[Value, ...]]]:
        """Each label with an action that may have the `known` arguments, and all its arguments."""
        key = shape, signature, tuple(known)
        index = self._indexes.get(key)
        if index is None:
            index = {}
            for label in self.labels(shape):
                for other, values in label:
                    if other == signature:
                        own = tuple(values[i] for i in known)
                        index.setdefault(None if carries(own) else own, []).append((label, values))
            self._indexes[key] = index
        if carries(known.values()):
            return [entry for entries in index.values() for entry in entries]
        return index.get(tuple(known.values()), []) + index.get(None, [])

    def is_plain(self, shape: Shape, label: Label) -> bool:
        """Whether it is sure that no stuck term makes another label equal to this one."""
        carrier = self.space.network.evaluator.carrier
        if not carrier.is_active:
            self._steps_with(shape, label)  # this evaluates all arguments that might match
        return not carrier.is_active

    def offered(
        self, shape: Shape, signature: Signature, known: dict[int, Value], states: States
    ) -> list[tuple[Value, ...]]:
        """The arguments of the `matching` actions with which one of these states has a step."""
        matches = self.matching(shape, signature, known)
        key = shape, signature, *known.items()
        if key not in self._domains:
            steps = (self.join(self.labels(shape)[label]) for label, _ in matches)
            self._domains[key] = UnionTree([one.enabled(self.space.universe) for one in steps], or_)
        return [matches[index][1] for index in split(self.space, self._domains[key], states)]

    def select(self, labels: LabelSet) -> "Selection":
        if labels not in self._selections:
            self._selections[labels] = Selection(self, labels)
        return self._selections[labels]

    def parts(self, labels: LabelSet) -> list[Steps]:
        """Together, they are the steps with these labels."""
        exceptions = grouped(sorted(labels.labels), itemgetter(0))
        found = [self.space.steps(rule) for rule in self._other_rules(labels)]
        for number in labels.named_shapes():
            shape = self._numbered[number]
            listed = [self._numbered[label] for _, label in exceptions.get(number, ())]
            if not labels.has_shape(number):
                found += [steps for label in listed for steps in self._steps_with(shape, label)]
            elif present := [label for label in listed if self._steps_with(shape, label)]:
                found += self._steps_without(shape, present)
            else:
                found += map(self.space.steps, self._rules(shape))
        return found

    def _steps_without(self, shape: Shape, labels: list[Label]) -> list[Steps]:
        if shape not in self._unions:
            by_label = self.labels(shape)
            steps = [self._union(*parts) for parts in by_label.values()]
            indices = {label: index for index, label in enumerate(by_label)}
            self._unions[shape] = indices, UnionTree(steps, self._union)
        indices, tree = self._unions[shape]
        return tree.without(indices[label] for label in labels if label in indices)

    def _union(self, *parts: Steps) -> Steps:
        self.arena.tick()
        return self.space.join(parts)

    def _steps_with(self, shape: Shape, label: Label) -> list[Steps]:
        if shape in self._labels:
            return self._labels[shape].get(label, [])
        if label not in self._steps:
            found = [self.space.steps_with(rule, label) for rule in self._rules(shape)]
            self._steps[label] = [steps for steps in found if steps is not None]
        return self._steps[label]

    def join(self, parts: list[Steps]) -> Steps:
        key = frozenset(parts)
        if key not in self._joined:
            self._joined[key] = self.space.join(parts)
        return self._joined[key]


class _AgentsAlphabet(Alphabet):
    is_whole = False

    def __init__(self, whole: Alphabet, agent: int) -> None:
        super().__init__(whole.arena)
        self._numbers, self._numbered = whole._numbers, whole._numbered
        self._share = partial(whole.share, agent=agent)

    def _rules(self, shape: Shape) -> tuple[Rule, ...]:
        return self._share(super()._rules(shape))

    def _other_rules(self, labels: LabelSet) -> tuple[Rule, ...]:
        return self._share(super()._other_rules(labels))


class Selection:
    """The steps whose label is in a set, as a `Route`. There is one such object per set."""

    exact = True

    def __init__(self, alphabet: Alphabet, labels: LabelSet) -> None:
        self._alphabet = alphabet
        self.labels = labels
        self.everything = labels == EVERYTHING and alphabet.is_whole

    @cached_property
    def _parts(self) -> list[Steps]:
        return self._alphabet.parts(self.labels)

    @property
    def void(self) -> bool:
        """True only if there is no such step."""
        return not (self.labels.default and self._alphabet.is_whole) and not self._parts

    @cached_property
    def steps(self) -> Steps:
        alphabet = self._alphabet
        return alphabet.space.all_steps() if self.everything else alphabet.join(self._parts)

    @cached_property
    def basis(self) -> Steps:
        """Steps that are enabled in the same states as `steps`, and reach the same in the end."""
        return self._alphabet.space.basic_steps() if self.everything else self.steps

    @cached_property
    def enabled(self) -> States:
        return self.basis.enabled(self._alphabet.arena.inner)

    @property
    def occurs(self) -> bool:
        """Whether any state is `enabled`. One part that has a step spares a look at the others."""
        arena = self._alphabet.arena
        if self.void:
            return False
        is_new = not self.labels.default and "enabled" not in vars(self)
        if is_new and self._parts[0].enabled(arena.inner) != arena.empty:
            return True
        return bool(self.enabled != arena.empty)

    @property
    def rules(self) -> list[Rule]:
        return self._alphabet.rules(self.labels)

    def admits(self, label: Label) -> bool:
        number = self._alphabet.number
        return self.labels.has(number(shape_of(action for action, _ in label)), number(label))
