"""The labels of a state space, indexed, and the steps that a set of labels selects."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from operator import or_
from typing import TypeAlias

from wms_symbolic.checking.arenas.arena import Arena
from wms_symbolic.checking.arenas.label_sets import EVERYTHING, NOTHING, LabelSet
from wms_symbolic.data.values.carrying import carries
from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.network.parts import Label, Rule, Shape, shape_of
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.relations import Relation, gathered
from wms_symbolic.symbolic.images.moves import Moves
from wms_symbolic.system.union_trees import Unions

# Under None are the labels with a stuck term among the arguments of the key.
_Index: TypeAlias = dict[tuple[Value, ...] | None, list[tuple[Label, tuple[Value, ...]]]]


class Alphabet:
    """Asks the space for the labels of a shape only when their data matters.

    `fault` is the error of the model, not of a formula, that this has brought to light.
    """

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.fault: EvaluationError | None = None
        self._shapes: dict[Shape, int] = {}
        self._numbered: dict[int, Shape] = {}
        self._labels: dict[int, dict[Label, list[Relation]]] = {}
        self._steps: dict[Label, list[Relation]] = {}
        self._indexes: dict[tuple[int, Signature, tuple[int, ...]], _Index] = {}
        self._unions: dict[int, tuple[dict[Label, int], Unions[Relation]]] = {}
        self._domains: dict[object, Unions[Bdd]] = {}
        self._selections: dict[LabelSet, Selection] = {}
        self._joined: dict[frozenset[Relation], Moves] = {}

    def shape(self, signatures: Iterable[Signature]) -> int:
        bag = shape_of(signatures)
        number = self._shapes.setdefault(bag, len(self._shapes))
        self._numbered[number] = bag
        return number

    def rules(self, labels: LabelSet) -> list[Rule]:
        """Those that have the steps with these labels, and perhaps some more."""
        named = [rule for shape in labels.named_shapes() for rule in self._rules(shape)]
        return [*named, *self._other_rules(labels)]

    def _rules(self, shape: int) -> tuple[Rule, ...]:
        return self.arena.space.network.repertoire.having(self._numbered[shape])

    def _other_rules(self, labels: LabelSet) -> tuple[Rule, ...]:
        if not labels.default:
            return ()
        named = frozenset([self._numbered[shape] for shape in labels.named_shapes()])
        return self.arena.space.network.repertoire.avoiding(named)

    def labels(self, shape: int) -> dict[Label, list[Relation]]:
        """All labels of this shape that occur, and perhaps some more, with their steps."""
        if shape not in self._labels:
            found: dict[Label, list[Relation]] = {}
            with self._learning():
                for rule in self._rules(shape):
                    for label, relation in self.arena.space.labelled(rule).items():
                        found.setdefault(label, []).append(relation)
            self._labels[shape] = found
        return self._labels[shape]

    def matching(
        self, shape: int, signature: Signature, known: dict[int, Value]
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

    def is_plain(self, shape: int, label: Label) -> bool:
        """Whether it is sure that no stuck term makes another label equal to this one."""
        carrier = self.arena.space.network.evaluator.carrier
        if not carrier.is_active:
            with self._learning():
                self._steps_with(shape, label)  # this evaluates all arguments that might match
        return not carrier.is_active

    def offered(
        self, shape: int, signature: Signature, known: dict[int, Value], states: Bdd
    ) -> list[tuple[Value, ...]]:
        """The arguments of the `matching` actions with which one of these states has a step."""
        matches = self.matching(shape, signature, known)
        if not matches:
            return []
        key = shape, signature, *known.items()
        if key not in self._domains:
            by_label, everywhere = self.labels(shape), ~self.arena.empty
            domains = [self.join(by_label[label]).enabled(everywhere) for label, _ in matches]
            self._domains[key] = Unions(domains, or_)
        found = self._domains[key].find(lambda domain: domain & states != self.arena.empty)
        return [matches[index][1] for index in found]

    def select(self, labels: LabelSet) -> "Selection":
        selection = self._selections.get(labels)
        if selection is None:
            selection = self._selections[labels] = Selection(self, labels)
        return selection

    def stuck(self, states: Bdd) -> bool:
        """Whether these states are known to have no step."""
        arena = self.arena
        return states & (~arena.inner | self.select(EVERYTHING).enabled) == arena.empty

    def relations(self, labels: LabelSet) -> list[Relation]:
        """The steps with these labels."""
        with self._learning():
            return self._relations(labels)

    @contextmanager
    def _learning(self) -> Iterator[None]:
        try:
            yield
        except EvaluationError as error:
            self.fault = error
            raise

    def _relations(self, labels: LabelSet) -> list[Relation]:
        space = self.arena.space
        exceptions: dict[int, list[Label]] = {}
        for shape, label in labels.labels:
            exceptions.setdefault(shape, []).append(label)
        found = [space.moves(rule) for rule in self._other_rules(labels)]
        for shape in labels.named_shapes():
            listed = exceptions.get(shape, [])
            if not labels.has_shape(shape):
                found += [steps for label in listed for steps in self._steps_with(shape, label)]
            elif present := [label for label in listed if self._steps_with(shape, label)]:
                found += self._steps_without(shape, present)
            else:
                found += map(space.moves, self._rules(shape))
        return found

    def _steps_without(self, shape: int, labels: list[Label]) -> list[Relation]:
        if shape not in self._unions:
            by_label = self.labels(shape)
            steps = [self._union(*relations) for relations in by_label.values()]
            indices = {label: index for index, label in enumerate(by_label)}
            self._unions[shape] = indices, Unions(steps, self._union)
        indices, unions = self._unions[shape]
        return unions.without(indices[label] for label in labels)

    def _union(self, *relations: Relation) -> Relation:
        self.arena.tick()
        return gathered(part for relation in relations for part in relation)

    def _steps_with(self, shape: int, label: Label) -> list[Relation]:
        if shape in self._labels:
            return self._labels[shape].get(label, [])
        if label not in self._steps:
            found = [self.arena.space.moves_with(rule, label) for rule in self._rules(shape)]
            self._steps[label] = [relation for relation in found if relation is not None]
        return self._steps[label]

    def join(self, relations: list[Relation]) -> Moves:
        key = frozenset(relations)
        if key not in self._joined:
            self._joined[key] = self.arena.space.join(relations)
        return self._joined[key]


class Selection:
    """The steps whose label is in a set. There is one such object per set."""

    def __init__(self, alphabet: Alphabet, labels: LabelSet) -> None:
        self._alphabet = alphabet
        self.labels = labels
        self.everything = labels == EVERYTHING

    @cached_property
    def _relations(self) -> list[Relation]:
        return self._alphabet.relations(self.labels)

    @property
    def void(self) -> bool:
        """True only if there is no such step."""
        if self.labels.default:
            return False
        return self.labels == NOTHING or not self._relations

    @cached_property
    def moves(self) -> Moves:
        if self.everything:
            return self._alphabet.arena.space.all_moves()
        return self._alphabet.join(self._relations)

    @cached_property
    def basis(self) -> Moves:
        """Steps that are enabled in the same states as `moves`, and reach the same in the end."""
        return self._alphabet.arena.space.basic_moves() if self.everything else self.moves

    @cached_property
    def exact(self) -> bool:
        """False if it has all steps, and the agents can step together in too many ways."""
        try:
            self._alphabet.rules(self.labels)
        except Undecided:
            return not self.everything
        return True

    @property
    def rules(self) -> Sequence[Rule]:
        """Those that have the steps that searches take."""
        network = self._alphabet.arena.space.network
        return self._alphabet.rules(self.labels) if self.exact else network.rules

    @cached_property
    def enabled(self) -> Bdd:
        return self.basis.enabled(self._alphabet.arena.inner)

    def post(self, states: Bdd) -> Bdd:
        """For searches, which make do with `basis` where the steps are not `exact`."""
        return self._searched.post(states)

    def pre(self, states: Bdd, within: Bdd) -> Bdd:
        return self._searched.pre(states, within)

    @property
    def _searched(self) -> Moves:
        return self.moves if self.exact else self.basis

    def admits(self, label: Label) -> bool:
        return self.labels.has(self._alphabet.shape(signature for signature, _ in label), label)
