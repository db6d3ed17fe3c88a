"""Checks properties against a state space, and explores it only as far as they need.

It explores in ever longer turns, and between them tries the states near the initial one. An error
of the model ends that. Each property is then decided on the states that it asks about, so its
outcome does not depend on when the error showed.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import inf

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.arena import Arena, Overdue, neighbourhoods, whole
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.estimates import estimates
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.guided_search import GuidedSearch
from wms_symbolic.checking.modal_question import ModalQuestion
from wms_symbolic.checking.verdict import Question, Verdict
from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import EvaluationError, LimitReached, Undecided
from wms_symbolic.language.trees.formulas import Property
from wms_symbolic.system.transition_system import PartialSystem, States, TransitionSystem


def check(
    space: TransitionSystem,
    properties: Sequence[tuple[str, Property]],
    partial: Callable[[], PartialSystem] | None = None,
) -> Iterator[tuple[int, Verdict]]:
    """The index and the verdict of each named property, in the order in which they become known.

    If a step cannot be computed, `partial` makes a space in which a property can go around it.
    """
    questions = [_question(space, name, property) for name, property in properties]
    turns, limit = _Turns(space, questions), None
    for index, question in enumerate(questions):
        try:
            while question.is_open and limit is None:
                if (fault := question.fault) is None:
                    turns.take(question)
                elif (
                    isinstance(question, ModalQuestion)
                    and partial is not None
                    and space.network.repertoire.is_light
                ):
                    question.go_around(GuidedSearch(partial(), fault))
                else:
                    question.give_up(fault)
        except (Undecided, EvaluationError) as error:
            question.give_up(error)
        except LimitReached as reached:
            limit = reached
        if question.is_open and question.verdict.holds is None:
            question.verdict = question.verdict._replace(explanation=f"No answer: {limit}.")
        question.is_open = False
        yield index, question.verdict


def _question(space: TransitionSystem, name: str, property: Property) -> Question:
    return ModalQuestion(name, _normal_form(space, property))


def satisfying(space: TransitionSystem, property: Property) -> States:
    """The reachable states that satisfy a property. Explores the space to its end first."""
    arena = whole(space)
    game = Game(_normal_form(space, property), Alphabet(arena), arena.states)
    for estimate in estimates(game):
        if not estimate.open(game.root):
            return estimate.proving(True).states(game.root, True)
    raise estimate.obstacle()


def _normal_form(space: TransitionSystem, property: Property) -> NormalForm:
    evaluator = space.network.evaluator
    if property.data is not space.network.specification.data:
        evaluator = Evaluator(property.data, evaluator.doubts)
    return NormalForm(property.formula, evaluator, places=property.places)


class _Turns:
    def __init__(self, space: TransitionSystem, questions: list[Question]) -> None:
        self._space = space
        self._meter = space.monitor.meter
        self._questions = questions
        self._turn: float = self._meter.tuning.first_turn
        self._looking = True
        self._end = inf
        """The meter's total at which the present look is to end."""
        self._near: Alphabet | None = None
        self._untried: deque[Question] = deque()

    def take(self, question: Question) -> None:
        space = self._space
        if not question.takes_steps:
            question.decide(Alphabet(Arena(space, space.initial, space.initial, 0)))
            return
        try:
            if not space.explore(self._turn if self._looking else inf):
                self._look(question)
                return
        except EvaluationError as error:
            for other in self._asking():
                other.fault = error
        else:
            try:
                if question.is_evident(space):
                    question.settle(question.verdict._replace(holds=True))
                else:
                    question.decide(self._whole)
            except EvaluationError as error:
                question.fault = error

    @cached_property
    def _whole(self) -> Alphabet:
        return Alphabet(whole(self._space))

    @cached_property
    def _neighbourhoods(self) -> Iterator[Arena]:
        # In the explored space itself, labels would cost in proportion to all that is explored.
        return neighbourhoods(self._space.fresh(), lambda: self._meter.total > self._end)

    def _asking(self) -> list[Question]:
        return [q for q in self._questions if q.is_open and q.takes_steps and not q.fault]

    def _look(self, question: Question) -> None:
        meter, share = self._meter, self._meter.tuning.early_share
        start, work = meter.total, share * self._turn
        self._end = start + work
        # With very many joint steps, it is hard to tell what is near.
        self._looking &= self._space.network.repertoire.is_light
        while self._looking and question.is_open and not question.fault:
            self._look_further(work)
            if self._untried or meter.total > self._end:
                break
        self._turn = max(2 * self._turn, (meter.total - start) / share)

    def _look_further(self, work: float) -> None:
        """Try the questions on more states. Those that need more `work` stay for the next call."""
        if self._near is None or not self._untried:
            self._near = Alphabet(next(self._neighbourhoods))
            self._untried = deque(self._asking())
        arena, meter = self._near.arena, self._meter
        meter.decide(
            f"try {len(self._untried)} of the formulas on the {arena.space.count(arena.inner):,} "
            f"states within {arena.radius} steps, for work {work:,.0f}"
        )
        end = meter.total + work
        for left in range(len(self._untried), 0, -1):
            # A costly property must leave some for those after it.
            arena.deadline = meter.total + max((end - meter.total) / min(left, 2), work / 8)
            question = self._untried.popleft()
            try:
                question.decide(self._near)
            except Overdue:
                self._untried.append(question)
            except EvaluationError as error:  # in a label
                question.fault = error
        self._looking = bool(self._untried) or not arena.complete
