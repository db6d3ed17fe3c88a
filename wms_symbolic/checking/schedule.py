"""Shares the work among the exploration and some questions, so that none starves the others.

Whoever has had the least goes next, for ever longer slices; the last one left is never cut short.

    explore, look, explore, look, explore to the end, a, b (cut short), c, b to its end

An error of the model ends the exploration. Each question is then decided on the states that it asks
about, so its outcome does not depend on when the error showed.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import inf

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.arena import Arena, whole
from wms_symbolic.checking.looks import Looks
from wms_symbolic.checking.verdict import Question
from wms_symbolic.errors import EvaluationError, Undecided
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
        self._looks: Looks | None = None

    def advance(self) -> None:
        """Take turns until some question is closed. One must be open."""
        questions = [question for question in self._spent if question.is_open]
        while all(question.is_open for question in questions):
            question = min(questions, key=self._had)
            if self._waits(question):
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
        try:
            if self._looks is not None and self._looks.step():
                return
            if space.explore(max(tuning.first_turn - self._explored, self._explored / 8)):
                self._looks = None
            # With very many joint steps, it is hard to tell what is near.
            elif space.network.repertoire.is_light:
                self._looks = self._looks or Looks(space, waiting)
                self._looks.earn(self._meter.total - start)
        except EvaluationError as error:
            self._looks = None
            for question in waiting:
                question.fault = error
        finally:
            self._explored += self._meter.total - start

    def _serve(self, question: Question, is_last: bool) -> None:
        tuning, start = self._meter.tuning, self._meter.total
        work = max(tuning.first_turn, tuning.slice_growth * self._spent[question])
        try:
            with self._space.monitor.allowing(inf if is_last else work):
                self._decide(question)
        except Overdue:
            self._spent[question] += self._meter.total - start
            self._meter.decide(f"put {question.verdict.name} off, after work {work:,.0f}")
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
        else:
            question.decide(self._whole)

    @cached_property
    def _whole(self) -> Alphabet:
        return Alphabet(whole(self._space))
