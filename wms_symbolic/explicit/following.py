"""Looks for a run with given events, one state at a time.

It goes on from the furthest event that it has fitted, so a choice costs nothing until it proves
wrong. Between two events, unseen steps are tried breadth first. Those may have no end, so each
stage has *room* for only some, the less the further back it is. All get more until an event fits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from wms_symbolic.errors import EvaluationError
from wms_symbolic.explicit.causes import Causes
from wms_symbolic.explicit.sights import Sight
from wms_symbolic.explicit.stepper import RuleIndex, Stepper
from wms_symbolic.explicit.urgency import Urgency
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.parts import Label, Rule, State, Step, shape_of
from wms_symbolic.network.rules.instances import dealt

_FIRST_ROOM = 32
_WIDE = 300  # values of a sum, past which it is quicker to take the one that the label has


class Replay(NamedTuple):
    """`steps` are a run with the first `fitted` labels, which is as many as any run has.

    If that is not all, `stuck` is the next label, and `possible` has those that some such run
    could go on with. It lacks multi-actions that fall apart, where there are too many to list, and
    the labels of `unlisted` actions, such as those with an open input.
    """

    steps: list[Step]
    fitted: int
    stuck: Label | None = None
    possible: Sequence[Label] = ()
    unlisted: Sequence[str] = ()

    @property
    def complete(self) -> bool:
        return self.stuck is None


class _Stage:
    """The states found after the same number of events, each with the step that led there."""

    __slots__ = ("entries", "states", "tried", "trying", "widened")

    def __init__(self) -> None:
        self.entries: dict[State, Step | None] = {}
        self.states: list[State] = []
        self.tried = self.widened = 0
        """How many of them were tried for the next event, and for their unseen steps."""
        self.trying: Iterator[Step] = iter(())

    def add(self, state: State, entry: Step | None) -> bool:
        if is_new := state not in self.entries:
            self.entries[state] = entry
            self.states.append(state)
        return is_new


class Follower:
    """A step that cannot be computed matters only if no run is found without it."""

    def __init__(self, sight: Sight, labels: Sequence[Label]) -> None:
        network = self._network = sight.network
        self._sight = sight
        self._labels = labels
        self._stepper = Stepper(network)
        self._lenient = Stepper(network.lenient())
        self._index = cache(partial(RuleIndex, network))
        self._causes = Causes(sight.unseen)
        self._urgency = Urgency(labels, sight.rules)
        self._is_wide = cache(self._has_wide_sum)
        self.is_stuck = False
        """Whether the next event is known not to fit. It then looks for those that do."""
        self._instances = cache(self._instances_of)
        self._fault: EvaluationError | None = None
        self._stages = [_Stage()]
        self._stages[0].add(network.initial, None)
        self._depth = 0
        self._room = _FIRST_ROOM

    @property
    def fitted(self) -> int:
        return len(self._stages) - 1

    def follow(self, tries: int) -> Replay | None:
        """None if so many more steps, states and rules were tried without an answer."""
        stages = self._stages
        while (depth := self._depth) < len(self._labels):
            if tries <= 0:
                return None
            stage, room = stages[depth], self._room // (len(stages) - depth)
            if step := next(stage.trying, None):
                if depth == self.fitted:
                    stages.append(_Stage())
                    self._room = _FIRST_ROOM
                self._depth += stages[depth + 1].add(step.target, step)
                tries -= 1
            elif stage.tried < len(stage.states):
                state = stage.states[stage.tried]
                rules = self._index(self._sight.rules(self._labels[depth])).at(state)
                rules = self._urgency.ordered(rules, depth)
                stage.trying = chain.from_iterable(
                    map(partial(self._steps_by, depth, state), rules)
                )
                stage.tried += 1
                tries -= 1 if self._sight.observed is None else 1 + len(rules)
            elif self._may_widen(stage) and stage.widened < room:
                tries -= self._widen(depth)
            elif depth and room:
                self._depth -= 1
            elif depth or any(map(self._may_widen, stages)):
                self._depth, self._room = self.fitted, 4 * self._room
            elif self._fault is not None:
                raise self._fault
            elif self.is_stuck:
                return self.refusal()
            else:
                self.is_stuck, self._depth, stages[-1].widened = True, self.fitted, 0
        return Replay(self._longest_run(), self.fitted)

    def _longest_run(self) -> list[Step]:
        return self._run_to(self.fitted, self._stages[-1].states[0])

    def _run_to(self, depth: int, state: State) -> list[Step]:
        steps = []
        while step := self._stages[depth].entries[state]:
            steps.append(step)
            depth, state = depth - self._sight.is_event(step.label), step.source
        return steps[::-1]

    def _may_widen(self, stage: _Stage) -> bool:
        return stage.widened < len(stage.states) and bool(self._sight.unseen)

    def _widen(self, depth: int) -> int:
        """Take the unseen steps of the stage's next state, and count what that has tried."""
        stage, tried = self._stages[depth], 1
        state = stage.states[stage.widened]
        stage.widened += 1
        wanted = self._sight.seen if self.is_stuck else self._sight.rules(self._labels[depth])
        for rule in self._causes.at(state, wanted):
            try:
                steps = list(self._stepper.steps_by(state, rule, alone=True))
            except EvaluationError as error:
                self._note(error, depth, state)
                steps = list(self._lenient.steps_by(state, rule, alone=True))
            for step in steps:
                stage.add(step.target, step)
            tried += 1 + len(steps)
        return tried

    def _steps_by(self, depth: int, state: State, rule: Rule) -> Iterator[Step]:
        sight, wanted = self._sight, self._labels[depth]
        alone = sight.observed is not None  # its companions are unseen steps

        def fits(own: Label) -> bool:
            return bool(sight.event(own) == sight.event(wanted))

        if not rule.given and self._is_wide(rule) and self._instances(rule, wanted):
            for instance in self._instances(rule, wanted):
                yield from self._steps_by(depth, state, instance)
            return
        try:
            yield from self._stepper.steps_by(state, rule, fits, alone)
        except EvaluationError as error:
            # The rule may have an open input, to which the label gives a value.
            for instance in self._instances(rule, wanted):
                yield from self._steps_by(depth, state, instance)
            if not self._instances(rule, wanted):
                self._note(error, depth, state)
                yield from self._lenient.steps_by(state, rule, fits, alone)

    def _has_wide_sum(self, rule: Rule) -> bool:
        return any(stage.query.cost > _WIDE for stage in self._network.stages(rule, True))

    def _instances_of(self, rule: Rule, wanted: Label) -> list[Rule]:
        others = (s for s, _ in rule.actions if not self._sight.sees(s.name))
        actions = [*wanted, *[(signature, [None] * len(signature.sorts)) for signature in others]]
        if rule.given or rule.shape != shape_of(signature for signature, _ in actions):
            return []
        return [replace(rule, given=g) for g in dict.fromkeys(dealt(rule, actions)) if g]

    def _note(self, error: EvaluationError, depth: int, state: State) -> None:
        if self._fault is None:
            run, evaluator = self._run_to(depth, state), self._network.evaluator
            self._fault = error.reached_by([label_text(step.label, evaluator) for step in run])

    def refusal(self) -> Replay:
        """Once it `is_stuck`. Before `follow` has ended, any action may have further labels."""
        sight, labels, unlisted = self._sight, dict[Label, None](), set[str]()
        index = self._index(sight.seen)
        for state in self._stages[-1].states:
            for rule in index.at(state):
                try:
                    moves = self._stepper.moves(state, rule)
                except EvaluationError:
                    moves = self._lenient.moves(state, rule)
                    unlisted.add("|".join(sight.names(rule)) or "tau")
                labels.update((sight.shown(move.label), None) for move in moves)
        if self._may_widen(self._stages[-1]):
            unlisted.update(sight.observed or ())
        possible, stuck = sorted(labels, key=sight.event), self._labels[self.fitted]
        return Replay(self._longest_run(), self.fitted, stuck, possible, sorted(unlisted))
