"""Finds the moves of a state that have a given event, also those that no list of choices has.

`read(7)` gives its value to `sum n: Nat. read(n)`, and `a|b` is found though the agents can step at
once in too many ways to list.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from math import prod

from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.explicit.sights import Sight
from wms_symbolic.explicit.stepper import Move, RuleIndex, Stepper
from wms_symbolic.explicit.trace_reading import read_as
from wms_symbolic.network.parts import Label, Local, Rule, shape_of
from wms_symbolic.network.rules.instances import dealt

_WIDE = 300  # values of a rule's sums, past which it is quicker to take those that the label has


class LabelledMoves:
    def __init__(self, sight: Sight, missing: Callable[[InputError], None]) -> None:
        """`missing` is told each reason why some move may be left out."""
        network = self._network = sight.network
        self._sight, self._missing = sight, missing
        self._stepper = Stepper(network)
        self._lenient = Stepper(network.lenient())
        self._index = cache(partial(RuleIndex, network))
        self._instances = cache(self._instances_of)
        self._is_wide: dict[Rule, bool] = {}
        self.further_rules = cache(self._further_rules)

    def ready(self, state: Sequence[Local], rules: tuple[Rule, ...]) -> list[Rule]:
        """Those that the control points do not rule out."""
        return self._index(rules).at(state)

    def of(self, state: Sequence[Local], rule: Rule) -> list[Move]:
        """All that are the rule's own, and can be computed."""
        try:
            return self._stepper.moves(state, rule)
        except EvaluationError as error:
            self._missing(error)
            return self._lenient.moves(state, rule)

    def by(self, state: Sequence[Local], rule: Rule, wanted: Label) -> list[Move]:
        """Those of the rule's own that have this event."""
        if (is_wide := self._is_wide.get(rule)) is None:
            is_wide = self._is_wide[rule] = self._has_wide_sums(rule) and not self._is_vague(rule)
        moves = None
        if is_wide:
            with suppress(EvaluationError):
                instances = self._instances(rule, wanted)
                moves = [move for each in instances for move in self._stepper.moves(state, each)]
        try:
            moves = self._stepper.moves(state, rule) if moves is None else moves
        except EvaluationError as error:  # which may be that of a value that the label lacks
            moves = [m for each in self._instances(rule, wanted) for m in self.of(state, each)]
            if self._is_vague(rule):
                self._missing(error)
        event = self._sight.event
        return [m for m in moves if m.label == wanted or event(m.label) == event(wanted)]

    def further(self, state: Sequence[Local], wanted: Label, alone: bool = False) -> Iterator[Move]:
        """Those by the `further_rules`: each by itself, and then with its silent companions."""
        rules = self.ready(state, self.further_rules(wanted))
        own = [(move, rule) for rule in rules for move in self.by(state, rule, wanted)]
        yield from (move for move, _ in own)
        for move, rule in () if alone else own:
            yield from self._stepper.accompanied(state, move, rule.companions, self.of)

    def _further_rules(self, wanted: Label) -> tuple[Rule, ...]:
        """Those that may have this event, beside the sight's `first` ones."""
        try:
            rules, first = self._sight.rules(wanted), set(self._sight.first(wanted))
        except Undecided as refusal:
            self._missing(refusal)
            return ()
        return tuple([rule for rule in rules if rule.companions or rule not in first])

    def _has_wide_sums(self, rule: Rule) -> bool:
        queries = [stage.query for stage in self._network.stages(rule, True)]
        return prod([max(query.cost, 1) for query in queries]) > _WIDE or any(
            program.plan.is_varying for query in queries for program in query.programs
        )

    def _is_vague(self, rule: Rule) -> bool:
        """Whether the text of a label may stand for several values, of which it is read as one."""
        has_namesakes = self._network.evaluator.sorts.has_namesakes
        return any(has_namesakes(sort) for action, _ in rule.actions for sort in action.sorts)

    def _instances_of(self, rule: Rule, wanted: Label) -> list[Rule]:
        """Together they have all steps of the rule with this event."""
        sight, actions = self._sight, wanted
        seen = [signature for signature, _ in rule.actions if sight.sees(signature.name)]
        if shape_of(seen) != shape_of(signature for signature, _ in wanted):
            with suppress(InputError):
                actions = read_as("|".join(sight.event(wanted)), seen, self._network)
            if shape_of(seen) != shape_of(signature for signature, _ in actions):
                return [rule]
        unseen = [(s, [None] * len(s.sorts)) for s, _ in rule.actions if s not in seen]
        return [
            replace(rule, given=tuple(sorted(dict(rule.given + given).items()))) if given else rule
            for given in dict.fromkeys(dealt(rule, [*actions, *unseen]))
        ]
