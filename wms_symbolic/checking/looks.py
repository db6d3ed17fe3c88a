"""Tries questions on the states near the initial one, with a share of the exploration's work.

A *look* widens a neighbourhood, and tries its questions on that at growing distances. When one of
them holds the others up, those go on in a look of their own:

    radius 4: a, b, c      radius 6: a, b, c      radius 6: b again      radius 9: a, c
"""

from collections.abc import Iterable
from contextlib import suppress
from math import inf
from operator import ge
from typing import NamedTuple

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.neighbourhoods import Neighbourhood
from wms_symbolic.checking.verdict import Question
from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.system.monitor import Overdue
from wms_symbolic.system.transition_system import TransitionSystem


class Looks:
    """They take a step only once they have earned what it is likely to cost."""

    def __init__(self, space: TransitionSystem, questions: Iterable[Question]) -> None:
        self._space = space
        self._meter = space.monitor.meter
        self._looks = [_Look(space, questions)]
        self._credit = self._earned = self._watched = 0.0

    def earn(self, work: float) -> None:
        """The exploration, or a question on all states, has had so much more."""
        meter = self._meter
        questions = [question for look in self._looks for question in look.questions]
        self._earned += work
        if self._earned >= 2 * self._watched and not self._space.complete:
            start, self._watched = meter.total, self._earned
            most = self._earned * meter.tuning.early_share / max(len(questions), 1)
            for question in questions:
                with suppress(Overdue), self._space.monitor.allowing(most):
                    question.watch(self._space)
            self._credit -= meter.total - start
        shares = max(map(self._claim, questions), default=0)
        self._credit += work * shares * meter.tuning.early_share

    def step(self) -> bool:
        """Add a layer or try a question, and tell whether there was credit for that."""
        self._looks = [look for look in self._looks if look.questions]
        look = min(self._looks, key=lambda look: look.spent + look.price, default=None)
        if look is None or look.price > self._credit:
            return False
        start = self._meter.total
        self._looks += look.step(self._credit / len(self._looks))
        look.spent += self._meter.total - start
        self._credit -= self._meter.total - start
        return True

    def _claim(self, question: Question) -> int:
        """In shares. Only an invariant is sure to cost little more than the exploration."""
        tuning = self._meter.tuning
        shares = tuning.early_shares if self._earned <= tuning.early_work else tuning.late_shares
        is_sure = question.verdict.holds is not None
        return shares[3 if is_sure else min(question.loops + self._space.complete, 2)]


def may_gain(space: TransitionSystem, question: Question) -> bool:
    """Whether it is worth looks. With very many joint steps, it is hard to tell what is near."""
    if not (question.is_open and question.takes_steps) or question.fault is not None:
        return False
    # In a complete space, the search for a trace goes from both ends, and a lasso is cheaper.
    is_sure = question.verdict.holds is not None and question.verdict.steps is None
    if space.complete and (is_sure or not question.loops):
        return False
    return space.network.repertoire.is_light


class _Due(NamedTuple):
    """The next arena comes at any of these. So layers overshoot little, and games are few."""

    radius: int
    size: int
    work: float
    """On all layers."""


class _Look:
    def __init__(self, space: TransitionSystem, questions: Iterable[Question]) -> None:
        self._space = space
        self._meter = space.monitor.meter
        self._costs = dict.fromkeys(questions, 0.0)
        """The work that each question took in its last arena, or had there in vain."""
        self._alphabet: Alphabet | None = None
        self._untried: dict[Question, None] = {}
        self._last_layer: float = len(space.network.agents) * self._meter.tuning.lead_per_agent
        self._dearest_layer = 0.0
        self.spent = 0.0
        self._start()

    def _start(self) -> None:
        self._near: Neighbourhood | None = None
        self._all_layers = 0.0
        self._due = _Due(3, self._meter.tuning.near_nodes, inf)

    @property
    def questions(self) -> list[Question]:
        return [question for question in self._costs if may_gain(self._space, question)]

    @property
    def price(self) -> float:
        """What the next step is likely to cost."""
        question = self._next()
        return self._last_layer if question is None else self._costs[question]

    def step(self, credit: float) -> list["_Look"]:
        """Gives the looks that take over some of its questions."""
        question = self._next()
        if question is None:
            return self._widen(credit)
        waiting = [other for other in self.questions if other not in self._untried]
        again = self._all_layers + sum([self._costs[other] for other in waiting])
        if waiting and self._costs[question] > 2 * again + self._meter.tuning.first_turn:
            self._meter.decide(f"look further for {len(waiting)} of the formulas, without the rest")
            return [self._part(waiting)]
        self._try(question, credit)
        return []

    def _next(self) -> Question | None:
        untried = (question for question in self._untried if may_gain(self._space, question))
        return min(untried, key=self._costs.__getitem__, default=None)

    def _part(self, questions: list[Question]) -> "_Look":
        for question in questions:
            del self._costs[question]
        look = _Look(self._space, questions)
        look.spent = self.spent
        return look

    def _widen(self, credit: float) -> list["_Look"]:
        meter, tuning, start = self._meter, self._meter.tuning, self._meter.total
        near = self._near = self._near or Neighbourhood(self._space)
        self._alphabet, self._untried = None, {}
        work = max(tuning.layer_growth * self._dearest_layer, 2 * credit, tuning.first_turn)
        try:
            with self._space.monitor.allowing(work):
                near.grow()
        except Overdue:
            meter.decide(f"give up the states within {near.radius + 1} steps, after {work:,.0f}")
            self._dearest_layer = work
            self._start()
            return []
        except EvaluationError as error:
            # It may be in a label that only one of them asked for.
            if len(self.questions) > 1:
                return [self._part([question]) for question in self.questions]
            self.questions[0].fault = error
            return []
        self._last_layer = meter.total - start
        self._dearest_layer = max(self._dearest_layer, self._last_layer)
        self._all_layers += self._last_layer
        now = _Due(near.radius, near.size, self._all_layers)
        if near.is_whole or (near.radius >= 0 and any(map(ge, now, self._due))):
            self._alphabet, self._untried = Alphabet(near.arena()), dict.fromkeys(self.questions)
            size = max(7 * now.size // 5, tuning.near_nodes)
            self._due = _Due(max(2 * now.radius, 3), size, 9 * now.work / 8)
        return []

    def _try(self, question: Question, credit: float) -> None:
        assert self._alphabet is not None
        meter, arena = self._meter, self._alphabet.arena
        tuning, start = meter.tuning, meter.total
        work = max(tuning.slice_growth * self._costs[question], credit / len(self._untried))
        work = max(work, tuning.first_turn / 4)
        meter.work += tuning.arena_price * arena.space.size(arena.states)
        meter.decide(
            f"try {question.verdict.name} on the {arena.space.count(arena.inner):,} states "
            f"within {arena.radius} steps, for work {work:,.0f}"
        )
        try:
            with arena.space.monitor.allowing(work):
                question.decide(self._alphabet)
        except Overdue:
            self._costs[question] = meter.total - start
            return
        except EvaluationError as error:  # in a label
            question.fault = error
        except Undecided as error:
            question.give_up(error)
        del self._untried[question]
        self._costs[question] = meter.total - start
        self._due = self._due._replace(work=self._due.work + self._costs[question])
