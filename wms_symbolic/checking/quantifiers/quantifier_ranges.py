"""The finitely many values that a quantifier has to try."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.formulas.normal_form import Environment, Pattern, Quantified, descendants
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.quantifiers.candidates import Bounds
from wms_symbolic.checking.quantifiers.data_quantifiers import Logic
from wms_symbolic.checking.quantifiers.dependence import Dependence, Effort, Rest, Split
from wms_symbolic.checking.quantifiers.representatives import NUMBERS, between, members, others
from wms_symbolic.data.values.representation import Value, first_opaque
from wms_symbolic.data.values.sort_values import CARRIED, OPAQUE
from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.language.trees.printing import sort_text

if TYPE_CHECKING:
    from wms_symbolic.checking.quantifiers.data_independence import Symmetry


class Range(NamedTuple):
    """With a `doubt`, other values may matter too: these can only give a witness.

    If it is `decided`, a witness or counterexample is known to exist, perhaps not among these.
    """

    values: Sequence[Value]
    doubt: Undecided | None = None
    decided: bool = False


class Ranges:
    def __init__(self, form: NormalForm, alphabet: Alphabet) -> None:
        self._form = form
        self._arena = alphabet.arena
        self._tuning = alphabet.arena.tuning
        self._samples = self._tuning.samples
        self.bounds = Bounds(form, alphabet)
        self._logic = Logic(form, self._tuning.few_values)

    def of(self, node: Quantified, environment: Environment) -> Range:
        found = self._values(node, environment)
        truth = self._logic.truth(node, environment) if found.doubt else None
        if truth is None:
            return found
        return Range([]) if truth == node.conjunctive else Range(found.values, decided=True)

    def _values(self, node: Quantified, environment: Environment) -> Range:
        evaluator, sort = self._form.evaluator, node.variable.sort
        size = evaluator.size(sort)
        if size is not None and size <= self._tuning.few_values:
            return Range([*evaluator.values(sort), *self._unknowns(node, environment)])
        holes = self._arena.holes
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
            return Range(values + between(special, sort))
        if rest == Rest.VARIED and size is not None and size <= self._tuning.largest_sort:
            return Range(evaluator.values(sort))
        wanted = 1
        if inputs and rest > Rest.TRUE:
            # A value that an input is given stands for no other, so each game tries new ones.
            wanted = self._fresh_inputs(inputs)
            if not wanted:
                return Range(values, _input_doubt(node))
            values += between(special, sort) if sort in NUMBERS else []
        elif rest == Rest.VARIED:
            self._samples //= 2
            wanted = self._tuning.own_samples + self._samples
            values += between(special, sort) if sort in NUMBERS else []
        try:
            more = others(dict.fromkeys(values), sort, evaluator, wanted)
        except EvaluationError:
            return Range(values, _doubt(node))
        sure = rest != Rest.VARIED and (bool(more) or size is not None)
        return Range(values + more, None if sure else _doubt(node))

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
        def split(effort: Effort) -> Split:
            question = Dependence(
                self._arena, self.bounds, node.number, environment, effort, False, {}, {}
            )
            return question.split(node.body)

        for effort in efforts:
            found = split(effort)
            if found.rest != Rest.VARIED:
                return found
        return self._symmetry.split(node, environment) or (
            split(Effort.SEARCH) if search else found
        )

    @cached_property
    def _symmetry(self) -> "Symmetry":
        from wms_symbolic.checking.quantifiers.data_independence import Symmetry

        return Symmetry(self._form, self.bounds)


def _input_doubt(node: Quantified) -> Undecided:
    name = node.variable.name
    return Undecided(
        f"cannot decide the quantifier over `{name}`: it ranges over the values of an action "
        "whose steps cannot all be listed",
        node.origin.formula.at,
        f"bound `{name}` with a `val(...)` guard",
    )


def _doubt(node: Quantified) -> Undecided:
    name = node.variable.name
    return Undecided(
        f"cannot decide the quantifier over `{name}`: {sort_text(node.variable.sort)} has too many "
        "values to try, and neither a guard nor an action narrows them down",
        node.origin.formula.at,
        f"bound `{name}` with a `val(...)` guard, or make it an argument of an action",
    )
