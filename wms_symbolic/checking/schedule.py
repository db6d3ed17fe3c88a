"""Shares the work among the exploration and some questions, so that none starves the others.

Whoever has had the least goes next, for ever longer slices. The last one left is cut short
only for looks at the near states, and only if the space is large.

    explore, look, explore, look, explore to the end, a, b (cut short), c, b to its end

An error of the model ends the exploration. Each question is then decided on the states that it asks
about, so its outcome does not depend on when the error showed.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from math import inf

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.arena import Arena, whole
from wms_symbolic.checking.looks import Looks, may_gain
from wms_symbolic.checking.verdict import Question
from wms_symbolic.errors import EvaluationError, TraceTooLong, Undecided
from wms_symbolic.system.monitor import Overdue
from wms_symbolic.system.transition_system import PartialSystem, TransitionSystem


class Schedule:
    """If a step cannot be computed, `partial` makes a space in which a question can go around."""

    def __init__(
        self,
        space: TransitionSystem,
        questions: Sequence[Question],
        partial: Callable[[], PartialSystem] | None,
    ) -> None:
        self._space = space
        self._meter = space.monitor.meter
        self._partial = partial
        self._spent = dict.fromkeys(questions, 0.0)
        """In slices that were cut short."""
        self._explored = 0.0
        self._looks = Looks(space, questions)
        self._may_look = False
        self._is_owed = space.complete
        """No exploration earns work for the looks, though they may spare the space its sets."""

    def advance(self) -> None:
        """Take turns until some question is closed. One must be open."""
        questions = [question for question in self._spent if question.is_open]
        while all(question.is_open for question in questions):
            question = min(questions, key=self._had)
            if self._may_look:
                with self._meter.aside():
                    self._may_look = self._looks.step()
            elif self._waits(question):
                self._explore([other for other in questions if self._waits(other)])
            else:
                self._serve(question, is_last=len(questions) == 1)

    def _waits(self, question: Question) -> bool:
        """Whether it needs more of the exploration."""
        return question.takes_steps and question.fault is None and not self._space.complete

    def _had(self, question: Question) -> float:
        return self._explored if self._waits(question) else self._spent[question]

    def _explore(self, waiting: list[Question]) -> None:
        space, tuning, start = self._space, self._meter.tuning, self._meter.total
        turn = max(tuning.first_turn - self._explored, self._explored / 8)
        # It does not pause within a round of learning, and one of those may have no end.
        most = tuning.slice_growth * max(self._explored, tuning.first_turn)
        try:
            with suppress(Overdue), space.monitor.allowing(most):
                space.explore(turn)
        except EvaluationError as error:
            for question in waiting:
                question.fault = error
        work = self._meter.total - start
        self._explored += work
        if not space.complete:
            self._reward(work)

    def _reward(self, work: float) -> None:
        with self._meter.aside():
            self._looks.earn(work)
        self._may_look = True

    def _serve(self, question: Question, is_last: bool) -> None:
        space, tuning, start = self._space, self._meter.tuning, self._meter.total
        work = max(tuning.first_turn, tuning.slice_growth * self._spent[question])
        looks = space.found() > tuning.few_states and may_gain(space, question)
        try:
            with space.monitor.allowing(inf if is_last and not looks else work):
                self._decide(question)
        except Overdue:
            self._spent[question] += self._meter.total - start
            self._meter.decide(f"put {question.verdict.name} off, after work {work:,.0f}")
            if looks:
                self._reward(self._meter.total - start)
        except TraceTooLong as limit:
            question.stop(limit)
        except (EvaluationError, Undecided) as error:
            if isinstance(error, EvaluationError) and question.takes_steps and not question.fault:
                question.fault = error
            else:
                question.give_up(error)

    def _decide(self, question: Question) -> None:
        space = self._space
        if question.fault is not None:
            if self._partial is not None and space.network.repertoire.is_light:
                question.go_around(space, self._partial)
            if question.is_open:
                question.give_up(question.fault)
        elif not question.takes_steps:
            question.decide(Alphabet(Arena(space, space.initial, space.initial, 0)))
        elif question.is_evident(space):
            question.settle(question.verdict._replace(holds=True))
        elif self._is_owed and (work := space.readying_work()):
            self._is_owed = False
            self._reward(work)
        else:
            question.decide(self._whole)

    @cached_property
    def _whole(self) -> Alphabet:
        return Alphabet(whole(self._space))
