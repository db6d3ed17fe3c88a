"""Evaluates action formulas to sets of labels, and so to the steps that they select.

`exists n: Nat. val(n < 2) && a(n)`     selects the steps with the labels `a(0)` and `a(1)`
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from wms_symbolic.checking.arenas.alphabet import Alphabet, Selection
from wms_symbolic.checking.arenas.arena import whole
from wms_symbolic.checking.arenas.label_sets import (
    EVERYTHING,
    NOTHING,
    LabelSet,
    difference,
    intersection,
    union,
)
from wms_symbolic.checking.formulas.normal_form import (
    Environment,
    Expression,
    Junction,
    Node,
    Pattern,
    Quantified,
    Test,
)
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.quantifiers.quantifier_ranges import Ranges
from wms_symbolic.data.values.carrying import carries
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.stuck import Stuck
from wms_symbolic.errors import EvaluationError, InputError, Position
from wms_symbolic.language.trees.formulas import Formula
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.language.trees.terms import Sort
from wms_symbolic.network.labels import label
from wms_symbolic.network.parts import Label
from wms_symbolic.system.transition_system import Steps, TransitionSystem

# Each action of a pattern, with the arguments that it gives by their positions.
_Actions: TypeAlias = list[tuple[Signature, dict[int, Value]]]
# Whether two things are equal, or why that cannot be told.
_Answer: TypeAlias = bool | EvaluationError


def action_steps(space: TransitionSystem, formula: Formula) -> Steps:
    """The steps whose label satisfies a closed action formula over the model's own data.

    Explores the space to its end first.
    """
    form = NormalForm(formula, space.network.evaluator, action=True)
    return Actions(form, Alphabet(whole(space))).select(form.root, {}).steps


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


def _exactly(labels: LabelSet) -> _Labels:
    return _Labels(labels, labels)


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
        values, doubt, decided, _ = self.ranges.of(node, environment)
        if decided:
            yield _exactly(NOTHING if node.conjunctive else EVERYTHING)
        for value in values:
            self.alphabet.arena.tick()
            yield self._labels(node.body, {**environment, node.number: value})
        if doubt is not None:
            yield _Labels(NOTHING, EVERYTHING, doubt)

    def _leaf(self, node: Test | Pattern, environment: Environment) -> _Labels:
        """The labels for which a test is true, or that are a pattern's actions."""
        try:
            if isinstance(node, Test):
                return _exactly(EVERYTHING if node.expression.value(environment) else NOTHING)
            actions = [
                (signature, {i: self._shown(a, environment) for i, a in enumerate(given) if a})
                for signature, given in node.actions
            ]
        except EvaluationError as error:
            possible = EVERYTHING if isinstance(node, Test) else self.alphabet.shaped(node.shape)
            return _Labels(NOTHING, possible, error)
        return self._matching(node, actions)

    def _matching(self, pattern: Pattern, actions: _Actions) -> _Labels:
        shape, alphabet = pattern.shape, self.alphabet
        if not pattern.arguments:
            return _exactly(alphabet.shaped(shape))
        doubts = self._evaluator.sorts.doubts
        if any(doubts(signature.sorts[i]) for signature, known in actions for i in known):
            return self._compared(pattern, alphabet.labels(shape), actions)
        if all(len(known) == len(signature.sorts) for signature, known in actions):
            only = label([(signature, tuple(known.values())) for signature, known in actions])
            if alphabet.is_plain(shape, only):
                return _exactly(alphabet.listed(shape, [only]))
        first, *others = [dict(alphabet.matching(shape, *action)) for action in actions]
        labels = [found for found in first if all(found in other for other in others)]
        if self._evaluator.carrier.is_active:
            return self._compared(pattern, labels, actions)
        return _exactly(alphabet.listed(shape, labels))

    def _shown(self, argument: Expression, environment: Environment) -> Value:
        """The argument as a label would hold it, which may be as a stuck term."""
        try:
            return argument.value(environment)
        except Stuck as stuck:
            return self._evaluator.carrier.shown(stuck.residue)

    def _compared(self, pattern: Pattern, labels: Iterable[Label], actions: _Actions) -> _Labels:
        """Compares by the data language's `==`, for values that can be equal and look different."""
        alphabet, shape, at = self.alphabet, pattern.shape, pattern.origin.formula.at
        answers = {found: self._equal(found, actions, at) for found in labels}
        return _Labels(
            alphabet.listed(shape, [found for found, answer in answers.items() if answer is True]),
            alphabet.listed(shape, [found for found, answer in answers.items() if answer]),
            next((answer for answer in answers.values() if not isinstance(answer, bool)), None),
        )

    def _equal(self, found: Label, actions: _Actions, at: Position) -> _Answer:
        if not actions:
            return True
        (signature, known), *rest = actions
        best: _Answer = False
        for index, (other, values) in enumerate(found):
            if other == signature:
                answers = [self._same(v, values[i], other.sorts[i], at) for i, v in known.items()]
                if all(answers):
                    answers.append(self._equal(found[:index] + found[index + 1 :], rest, at))
                if all(answers):
                    best = next((answer for answer in answers if answer is not True), True)
                if best is True:
                    break
        return best

    def _same(self, one: Value, other: Value, sort: Sort, at: Position) -> _Answer:
        evaluator = self._evaluator
        if one == other or (evaluator.comparison.is_exact(sort) and not carries((one, other))):
            return bool(one == other)
        try:
            return evaluator.equal(one, other, sort, at)
        except EvaluationError as error:
            return error
