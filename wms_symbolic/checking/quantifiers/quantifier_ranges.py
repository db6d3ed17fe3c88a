"""Chooses the finitely many values that a quantifier has to try.

    `forall n: Nat. <a(n)>true` tries the arguments of the model's `a`, and one other number

It asks ever costlier analyses until one narrows the values down. Failing that, it takes samples.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.formulas.normal_form import (
    Call,
    Environment,
    Modal,
    Pattern,
    Quantified,
    descendants,
)
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.quantifiers.candidates import Candidates
from wms_symbolic.checking.quantifiers.data_independence import DataIndependence
from wms_symbolic.checking.quantifiers.data_quantifiers import DataQuantifiers
from wms_symbolic.checking.quantifiers.dependence import Dependence, Effort, Rest, Split
from wms_symbolic.checking.quantifiers.representatives import NUMBERS, between, members, others
from wms_symbolic.data.values.representation import Value, first_opaque
from wms_symbolic.data.values.sort_values import CARRIED, OPAQUE
from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.language.trees.printing import sort_text


class Range(NamedTuple):
    """With a `doubt`, other values may matter too: these can only give a witness.

    If it is `decided`, a witness or counterexample is known to exist, perhaps not among these.
    If it is `near`, the only doubt is that states beyond the arena may tell other values apart.
    """

    values: Sequence[Value]
    doubt: Undecided | None = None
    decided: bool = False
    near: bool = False


class Ranges:
    def __init__(self, form: NormalForm, alphabet: Alphabet) -> None:
        self._form = form
        self._arena = alphabet.arena
        self._tuning = alphabet.arena.tuning
        self._samples = self._tuning.samples
        self._candidates = Candidates(form, alphabet)
        self._solver = DataQuantifiers(form, self._tuning.few_values)

    def of(self, node: Quantified, environment: Environment) -> Range:
        found = self._values(node, environment)
        truth = self._solver.truth(node, environment) if found.doubt else None
        if truth is None:
            return found
        return Range([]) if truth == node.conjunctive else Range(found.values, decided=True)

    def guarded(self, node: Quantified, environment: Environment) -> list[Value] | None:
        """The values that an `exists` over actions may need, whatever the labels, if few."""
        question = self._dependence(node, environment, Effort.GUARDS)._replace(unlisted=True)
        special, rest = question.split(node.body)
        return members(special, node.variable.sort) if rest == Rest.FALSE else self._few(node)

    def _few(self, node: Quantified) -> list[Value] | None:
        evaluator, sort = self._form.evaluator, node.variable.sort
        size = evaluator.size(sort)
        return None if size is None or size > self._tuning.few_values else [*evaluator.values(sort)]

    def _values(self, node: Quantified, environment: Environment) -> Range:
        evaluator, sort = self._form.evaluator, node.variable.sort
        if (few := self._few(node)) is not None:
            return Range(few + self._unknowns(node, environment))
        size, holes = evaluator.size(sort), self._arena.holes
        inputs = holes.open_patterns(node, node.number, environment) if holes else []
        # Labels do not narrow down the values of an open input, but guards may.
        efforts = [Effort.GUARDS] if inputs else [Effort.LABELS, Effort.GUARDS]
        # For a quantifier over data alone, the solver does its own searching.
        special, rest = self._split(node, environment, efforts, not node.logical)
        values = members(special, sort)
        if values is None:
            return Range([], _doubt(node))
        if rest == Rest(node.conjunctive):
            return Range(values)
        if rest == Rest.ORDERED and not inputs:
            return self._standing_for_all(node, values + between(special, sort))
        if rest == Rest.VARIED and size is not None and size <= self._tuning.largest_sort:
            return Range(evaluator.values(sort))
        wanted = 1
        if inputs and rest > Rest.TRUE:
            # A value that an input is given stands for no other, so each game tries new ones.
            wanted = self._fresh_inputs(inputs)
            if not wanted:
                return Range(values, _doubt(node, is_input=True))
        elif rest == Rest.VARIED:
            self._samples //= 2
            wanted = self._tuning.own_samples + self._samples
        if sort in NUMBERS and rest > (Rest.TRUE if inputs else Rest.ORDERED):
            values += between(special, sort)
        try:
            more = others(dict.fromkeys(values), sort, evaluator, wanted)
        except EvaluationError:
            return Range(values, _doubt(node))
        sure = rest != Rest.VARIED and (bool(more) or size is not None)
        if sure and more:
            return self._standing_for_all(node, values + more)
        return Range(values + more, None if sure else _doubt(node))

    def _standing_for_all(self, node: Quantified, values: list[Value]) -> Range:
        """Values that predicates treat alike in the arena may differ in the states after it."""
        near = not self._arena.complete and any(
            isinstance(part, Modal | Call) and part.reads and node.number in part.free
            for part in descendants(node)
        )
        return Range(values, _doubt(node) if near else None, near=near)

    def _unknowns(self, node: Quantified, environment: Environment) -> list[Value]:
        """The terms without a value in labels: as witnesses, they need no comparison."""
        if self._form.evaluator.doubts.isdisjoint((OPAQUE, CARRIED)):
            return []
        special, _ = self._split(node, environment, [Effort.LABELS], False)
        return [value for value in special if first_opaque([value]) is not None]

    def _fresh_inputs(self, patterns: list[Pattern]) -> int:
        """As many as these patterns' actions have been given, or none if that is enough."""
        assert self._arena.holes is not None
        given = max(
            len(self._arena.holes.instances.arguments(pattern.shape, signature, position))
            for pattern in patterns
            for signature, arguments in pattern.actions
            for position, argument in enumerate(arguments)
            if argument is not None and argument.free
        )
        return given + 1 if given < self._most_inputs else 0

    @cached_property
    def _most_inputs(self) -> float:
        holes = self._arena.holes
        nodes = [node for node in descendants(self._form.root) if isinstance(node, Quantified)]
        count = sum(1 for node in nodes if holes and holes.open_patterns(node, node.number, {}))
        return float(self._tuning.input_samples ** (1 / max(count, 1)))

    def _split(
        self, node: Quantified, environment: Environment, efforts: list[Effort], search: bool
    ) -> Split:
        for effort in efforts:
            found = self._dependence(node, environment, effort).split(node.body)
            if found.rest != Rest.VARIED:
                return found
        if independent := self._independence.split(node, environment):
            return independent
        if search:
            return self._dependence(node, environment, Effort.SEARCH).split(node.body)
        return found

    def _dependence(self, node: Quantified, environment: Environment, effort: Effort) -> Dependence:
        return Dependence(
            self._arena, self._candidates, node.number, environment, effort, False, {}, {}
        )

    @cached_property
    def _independence(self) -> DataIndependence:
        return DataIndependence(self._form, self._candidates)


def _doubt(node: Quantified, is_input: bool = False) -> Undecided:
    name, sort = node.variable.name, sort_text(node.variable.sort)
    hint = f"bound `{name}` with a `val(...)` guard"
    if is_input:
        why = "it ranges over the values of an action whose steps cannot all be listed"
    else:
        why = f"{sort} has too many values to try, "
        why += "and neither a guard nor an action narrows them down"
        hint += ", or make it an argument of an action"
    message = f"cannot decide the quantifier over `{name}`: {why}"
    return Undecided(message, node.origin.formula.at, hint)
