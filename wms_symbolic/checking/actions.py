"""The labels and the steps that an action formula selects."""

from collections.abc import Iterable

from wms_symbolic.checking.alphabet import Alphabet, Selection
from wms_symbolic.checking.arena import whole
from wms_symbolic.checking.labelsets import EVERYTHING, NOTHING, LabelSet, intersection, union
from wms_symbolic.checking.normal import Environment, Junction, Node, Pattern, Quantified, Test
from wms_symbolic.checking.ranges import Ranges
from wms_symbolic.checking.samples import equal
from wms_symbolic.checking.translation import NormalForm
from wms_symbolic.data.values import Value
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


class Actions:
    """Evaluates the action formulas of one property. Raises EvaluationError and Undecided."""

    def __init__(self, form: NormalForm, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self._evaluator = form.evaluator
        self.ranges = Ranges(form, alphabet)
        self._selections: dict[object, Selection] = {}

    def select(self, node: Node, environment: Environment) -> Selection:
        key = node, *[environment[number] for number in node.free]
        selection = self._selections.get(key)
        if selection is None:
            selection = self.alphabet.select(self._labels(node, environment))
            self._selections[key] = selection
        return selection

    def _labels(self, node: Node, environment: Environment) -> LabelSet:
        if isinstance(node, Test):
            return EVERYTHING if node.expression.value(environment) == node.expected else NOTHING
        if isinstance(node, Pattern):
            found = self._matching(node, environment)
            return found if node.expected else found.complement()
        doubt = None
        if isinstance(node, Junction):
            cases = ((part, environment) for part in node.parts)
        else:
            assert isinstance(node, Quantified)
            self.alphabet.arena.tick()
            values, doubt = self.ranges.of(node, environment)
            cases = ((node.body, {**environment, node.number: value}) for value in values)
        decisive = NOTHING if node.conjunctive else EVERYTHING
        parts = []
        for case in cases:
            parts.append(self._labels(*case))
            if parts[-1] == decisive:
                return decisive
        found = intersection(parts) if node.conjunctive else union(parts)
        if doubt is not None and found != decisive:
            raise doubt
        return found

    def _matching(self, pattern: Pattern, environment: Environment) -> LabelSet:
        shape = self.ranges.bounds.shape(pattern)
        if not pattern.arguments:
            return LabelSet(False, shapes=frozenset([shape]))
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
