"""Checks properties against a state space, and explores it only as far as they need.

    check(space, [("hard", f), ("easy", g)])      yields (1, the verdict on g), and later (0, ...)

Each property is a question, and a `Schedule` shares the work among them and the exploration.
"""

from collections.abc import Callable, Iterator, Sequence

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.arena import whole
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.estimates import estimates
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.modal.modal_question import ModalQuestion
from wms_symbolic.checking.schedule import Schedule
from wms_symbolic.checking.verdict import Question, Verdict
from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import LimitReached
from wms_symbolic.language.trees.formulas import LinearProperty, Property
from wms_symbolic.system.transition_system import PartialSystem, States, TransitionSystem


def check(
    space: TransitionSystem,
    properties: Sequence[tuple[str, Property | LinearProperty]],
    partial: Callable[[], PartialSystem] | None = None,
) -> Iterator[tuple[int, Verdict]]:
    """The index and the verdict of each named property, in the order in which they become known.

    If a step cannot be computed, `partial` makes a space in which a property can go around it.
    """
    questions = [_question(space, name, property) for name, property in properties]
    schedule, left = Schedule(space, questions, partial), dict(enumerate(questions))
    while left:
        try:
            schedule.advance()
        except LimitReached as limit:
            for question in left.values():
                question.stop(limit)
        for index in [index for index, question in left.items() if not question.is_open]:
            yield index, left.pop(index).verdict


def _question(space: TransitionSystem, name: str, property: Property | LinearProperty) -> Question:
    if isinstance(property, Property):
        return ModalQuestion(name, _normal_form(space, property))
    from wms_symbolic.checking.linear.linear_form import LinearForm
    from wms_symbolic.checking.linear.linear_question import LinearQuestion

    return LinearQuestion(name, LinearForm(property, _evaluator(space, property)))


def satisfying(space: TransitionSystem, property: Property) -> States:
    """The reachable states that satisfy a property. Explores the space to its end first."""
    arena = whole(space)
    game = Game(_normal_form(space, property), Alphabet(arena), arena.states)
    for estimate in estimates(game):
        if not estimate.open(game.root):
            return estimate.proving(True).states(game.root, True)
    raise estimate.obstacle()


def _normal_form(space: TransitionSystem, property: Property) -> NormalForm:
    return NormalForm(property.formula, _evaluator(space, property), places=property.places)


def _evaluator(space: TransitionSystem, property: Property | LinearProperty) -> Evaluator:
    evaluator = space.network.evaluator
    is_own = property.data is not space.network.specification.data
    return Evaluator(property.data, evaluator.doubts) if is_own else evaluator
