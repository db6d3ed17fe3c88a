"""Tries questions on the states near the initial one, with a share of the exploration's work.

A *look* widens a neighbourhood, and tries its questions on that at growing distances. When one of
them holds the others up, those go on in a look of their own:

    radius 4: a, b, c      radius 6: a, b, c      radius 6: b again      radius 9: a, c
"""

from collections.abc import Iterable
from math import inf

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.neighbourhoods import Neighbourhood
from wms_symbolic.checking.verdict import Question
from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.system.monitor import Overdue
from wms_symbolic.system.transition_system import TransitionSystem


class Looks:
    """They take a step only once they have earned what it is likely to cost."""

    def __init__(self, space: TransitionSystem, questions: Iterable[Question]) -> None:
        self._meter = space.monitor.meter
        self._looks = [_Look(space, questions)]
        self._space = space
        self._credit = self._earned = self._watched = 0.0

    def earn(self, work: float) -> None:
        """The exploration has had so much more."""
        questions = [question for look in self._looks for question in look.questions]
        self._earned += work
        if self._earned >= 2 * self._watched:
            start, self._watched = self._meter.total, self._earned
            for question in questions:
                question.watch(self._space)
            self._credit -= self._meter.total - start
        tuning = self._meter.tuning
        early, most = tuning.early_work
        promises = (
            min(q.promise, most) if q.verdict.holds is None and self._earned > early else q.promise
            for q in questions
        )
        self._credit += work * tuning.early_share * max(promises, default=0)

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


class _Look:
    def __init__(self, space: TransitionSystem, questions: Iterable[Question]) -> None:
        self._space = space
        self._meter = space.monitor.meter
        self._costs = dict.fromkeys(questions, 0.0)
        """The work that each question took in its last arena, or had there in vain."""
        self._near: Neighbourhood | None = None
        self._alphabet: Alphabet | None = None
        self._untried: list[Question] = []
        self._due = (3, self._meter.tuning.near_nodes, inf)
        """The radius, the size, and the work on layers, at any of which the next arena comes."""
        self._layers_work = 0.0
        self._layer_work: float = len(space.network.agents) * self._meter.tuning.lead_per_agent
        self.spent = 0.0

    @property
    def questions(self) -> list[Question]:
        return [question for question in self._costs if question.is_open and not question.fault]

    @property
    def price(self) -> float:
        """What the next step is likely to cost."""
        question = self._next()
        return self._layer_work if question is None else self._costs[question]

    def step(self, credit: float) -> list["_Look"]:
        """Gives the looks that take over some of its questions."""
        question = self._next()
        if question is None:
            return self._widen()
        waiting = [other for other in self.questions if other not in self._untried]
        again = self._layers_work + sum([self._costs[other] for other in waiting])
        if waiting and self._costs[question] > 2 * again + self._meter.tuning.first_turn:
            self._meter.decide(f"look further for {len(waiting)} of the formulas, without the rest")
            return [self._part(waiting)]
        self._try(question, credit)
        return []

    def _next(self) -> Question | None:
        self._untried = [question for question in self._untried if question.is_open]
        return min(self._untried, key=self._costs.__getitem__, default=None)

    def _part(self, questions: list[Question]) -> "_Look":
        for question in questions:
            del self._costs[question]
        look = _Look(self._space, questions)
        look.spent = self.spent
        return look

    def _widen(self) -> list["_Look"]:
        meter, start = self._meter, self._meter.total
        near = self._near = self._near or Neighbourhood(self._space)
        try:
            near.grow()
        except EvaluationError as error:
            # It may be in a label that only one of them asked for.
            if len(self.questions) > 1:
                return [self._part([question]) for question in self.questions]
            self.questions[0].fault = error
            return []
        self._layer_work = meter.total - start
        self._layers_work += self._layer_work
        radius, size, work = self._due
        is_due = near.radius >= radius or near.size >= size or self._layers_work >= work
        if near.is_whole or (is_due and near.radius >= 0):
            self._alphabet, self._untried = Alphabet(near.arena()), self.questions
            size = max(near.size * 7 // 5, meter.tuning.near_nodes)
            self._due = (max(2 * near.radius, 3), size, 9 / 8 * self._layers_work)
        return []

    def _try(self, question: Question, credit: float) -> None:
        assert self._alphabet is not None
        meter, arena = self._meter, self._alphabet.arena
        tuning, start = meter.tuning, meter.total
        work = max(tuning.slice_growth * self._costs[question], credit / len(self._untried))
        work = max(work, tuning.first_turn / 4)
        meter.decide(
            f"try {question.verdict.name} on the {arena.space.count(arena.inner):,} states "
            f"within {arena.radius} steps, for work {work:,.0f}"
        )
        try:
            with arena.space.monitor.allowing(work):
                question.decide(self._alphabet)
        except Overdue:
            return
        except EvaluationError as error:  # in a label
            question.fault = error
        except Undecided as error:
            question.give_up(error)
        finally:
            self._costs[question] = meter.total - start
        self._untried.remove(question)
        radius, size, due = self._due
        self._due = (radius, size, due + self._costs[question])
