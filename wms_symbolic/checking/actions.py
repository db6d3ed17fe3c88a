"""The labels and the steps that an action formula selects."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wms_symbolic.checking.alphabet import Alphabet, Selection
from wms_symbolic.checking.arena import whole
from wms_symbolic.checking.labelsets import (
    EVERYTHING,
    NOTHING,
    LabelSet,
    difference,
    intersection,
    union,
)
from wms_symbolic.checking.normal import Environment, Junction, Node, Pattern, Quantified, Test
from wms_symbolic.checking.ranges import Ranges
from wms_symbolic.checking.samples import equal
from wms_symbolic.checking.translation import NormalForm
from wms_symbolic.data.values import Value
from wms_symbolic.errors import EvaluationError, InputError
from wms_symbolic.language.formulas import Formula
from wms_symbolic.language.processes import Signature
from wms_symbolic.network.labels import label
from wms_symbolic.network.model import Label
from wms_symbolic.symbolic.moves import Moves
from wms_symbolic.symbolic.space import Space


def action_moves(space: Space, formula: Formula) -> Moves:
    """The steps whose label satisfies a closed action formula over the model's own data.

    Explores the space to its end first.
    """
    form = NormalForm(formula, space.network.evaluator, action=True)
    return Actions(form, Alphabet(whole(space))).select(form.root, {}).moves


class Doubt(NamedTuple):
    """Steps that an action formula may or may not select, and why that is not known."""

    selection: Selection
    error: InputError


class _Labels(NamedTuple):
    """Without an `error`, the two sets are the same."""

    sure: LabelSet
    possible: LabelSet
    error: InputError | None = None

    def complement(self) -> "_Labels":
        return _Labels(self.possible.complement(), self.sure.complement(), self.error)


class Actions:
    """Evaluates the action formulas of one property."""

    def __init__(self, form: NormalForm, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self._evaluator = form.evaluator
        self.ranges = Ranges(form, alphabet)
        self._estimates: dict[object, tuple[Selection, Doubt | None]] = {}

    def select(self, node: Node, environment: Environment) -> Selection:
        """Raises EvaluationError or Undecided if there is doubt about a step that can happen."""
        selection, doubt = self.estimate(node, environment)
        if doubt is not None and doubt.selection.enabled != self.alphabet.arena.empty:
            raise doubt.error
        return selection

    def estimate(self, node: Node, environment: Environment) -> tuple[Selection, Doubt | None]:
        """The steps that are certainly selected, and those in doubt."""
        key = node, *[environment[number] for number in node.free]
        if key not in self._estimates:
            sure, possible, error = self._labels(node, environment)
            select = self.alphabet.select
            doubt = None if error is None else Doubt(select(difference(possible, sure)), error)
            self._estimates[key] = select(sure), doubt
        return self._estimates[key]

    def _labels(self, node: Node, environment: Environment) -> _Labels:
        if isinstance(node, Test | Pattern):
            found = self._leaf(node, environment)
            return found if node.expected else found.complement()
        assert isinstance(node, Junction | Quantified)
        decisive = NOTHING if node.conjunctive else EVERYTHING
        parts = []
        for part in self._parts(node, environment):
            if part.sure == decisive == part.possible:
                return part
            parts.append(part)
        combine = intersection if node.conjunctive else union
        sure = combine([part.sure for part in parts])
        error = next((part.error for part in parts if part.error is not None), None)
        possible = sure if error is None else combine([part.possible for part in parts])
        return _Labels(sure, possible, None if sure == possible else error)

    def _parts(self, node: Junction | Quantified, environment: Environment) -> Iterator[_Labels]:
        if isinstance(node, Junction):
            yield from (self._labels(part, environment) for part in node.parts)
            return
        values, doubt = self.ranges.of(node, environment)
        for value in values:
            self.alphabet.arena.tick()
            yield self._labels(node.body, {**environment, node.number: value})
        if doubt is not None:
            yield _Labels(NOTHING, EVERYTHING, doubt)

    def _leaf(self, node: Test | Pattern, environment: Environment) -> _Labels:
        """The labels for which a test is true, or that are a pattern's actions."""
        try:
            if isinstance(node, Test):
                found = EVERYTHING if node.expression.value(environment) else NOTHING
            else:
                found = self._matching(node, environment)
        except EvaluationError as error:
            if error is self.alphabet.fault:
                raise
            return _Labels(
                NOTHING, EVERYTHING if isinstance(node, Test) else self._shaped(node), error
            )
        return _Labels(found, found)

    def _shaped(self, pattern: Pattern) -> LabelSet:
        return LabelSet(False, shapes=frozenset([self.ranges.bounds.shape(pattern)]))

    def _matching(self, pattern: Pattern, environment: Environment) -> LabelSet:
        shape = self.ranges.bounds.shape(pattern)
        if not pattern.arguments:
            return self._shaped(pattern)
        actions = [
            (signature, {i: a.value(environment) for i, a in enumerate(arguments) if a is not None})
            for signature, arguments in pattern.actions
        ]
        labels: Iterable[Label]
        doubts = self._evaluator.sorts.doubts
        if any(doubts(signature.sorts[i]) for signature, known in actions for i in known):
            labels = [found for found in self.alphabet.labels(shape) if self._equal(found, actions)]
        elif all(len(known) == len(signature.sorts) for signature, known in actions):
            labels = [label([(signature, tuple(known.values())) for signature, known in actions])]
        else:
            labels = set.intersection(
                *[{found for found, _ in self.alphabet.matching(shape, *a)} for a in actions]
            )
        return LabelSet(False, labels=frozenset((shape, found) for found in labels))

    def _equal(self, found: Label, actions: list[tuple[Signature, dict[int, Value]]]) -> bool:
        """Compares by the data language's `==`, for sorts whose equal values can look different."""
        if not actions:
            return True
        (signature, known), *rest = actions
        return any(
            other == signature
            and all(equal(v, values[i], other.sorts[i], self._evaluator) for i, v in known.items())
            and self._equal(found[:index] + found[index + 1 :], rest)
            for index, (other, values) in enumerate(found)
        )
