"""Checking properties against a state space."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.arena import Arena, Overdue, neighbourhoods, whole
from wms_symbolic.checking.evidence import Evidence, evidence
from wms_symbolic.checking.explanations import explanation, length_notes, vacuity_notes
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.estimates import Estimate, estimates
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.verdict import Verdict
from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import EvaluationError, InputError, LimitReached
from wms_symbolic.language.trees.formulas import Property
from wms_symbolic.system.tracing import Unconfirmed, replayed
from wms_symbolic.system.transition_system import PartialSystem, States, TransitionSystem

if TYPE_CHECKING:
    from wms_symbolic.checking.guided_search import GuidedSearch

_Partial = Callable[[], PartialSystem]


def check(
    space: TransitionSystem,
    properties: Sequence[tuple[str, Property]],
    partial: _Partial | None = None,
) -> Iterator[Verdict]:
    """A verdict for each named property, in order. The space is explored only as far as needed.

    If a step cannot be computed, `partial` makes a space in which a property can go around it.
    Raises Undecided or EvaluationError, when its turn comes, for a property that cannot be decided.
    """
    run = _Run(space, properties, partial)
    for index in range(len(properties)):
        yield run.verdict(index)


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
    return NormalForm(property.formula, evaluator)


def _with_evidence(verdict: Verdict, game: Game, found: Evidence | None) -> Verdict:
    space, truth = game.arena.space, bool(verdict.holds)
    notes = vacuity_notes(game) if truth and game.arena.complete else ()
    if found is None:
        return verdict._replace(explanation="", notes=notes)
    return verdict._replace(
        steps=replayed(space, found.path),
        loop=() if found.loop is None else replayed(space, found.loop),
        explanation=explanation(game, found, truth),
        notes=(*notes, *length_notes(found)),
    )


class _Run:
    """Explores in ever longer turns, and between them tries the states near the initial one.

    An error of the model ends that. Each property is then decided on the states that it asks
    about, so its outcome does not depend on when the error showed.
    """

    def __init__(
        self,
        space: TransitionSystem,
        properties: Sequence[tuple[str, Property]],
        partial: _Partial | None,
    ) -> None:
        self._space = space
        self._meter = space.monitor.meter
        self._partial = partial
        self._names = [name for name, _ in properties]
        self._open = {i: _normal_form(space, p) for i, (_, p) in enumerate(properties)}
        self._verdicts: dict[int, Verdict] = {}
        self._turn: float = self._meter.tuning.first_turn
        self._looking = True
        self._near: Alphabet | None = None
        self._untried: deque[int] = deque()
        self._limit: LimitReached | None = None
        self._faults: dict[int, EvaluationError] = {}
        """The properties that met an error of the model."""

    def verdict(self, index: int) -> Verdict:
        while index in self._open and self._limit is None:
            try:
                self._advance(index)
            except LimitReached as limit:
                self._limit = limit
        stopped = Verdict(self._names[index], None, explanation=f"No answer: {self._limit}.")
        return self._verdicts.get(index, stopped)

    @cached_property
    def _alphabet(self) -> Alphabet:
        return Alphabet(whole(self._space))

    @cached_property
    def _neighbourhoods(self) -> Iterator[Arena]:
        # In the explored space itself, labels would cost in proportion to all that is explored.
        return neighbourhoods(self._space.fresh())

    def _advance(self, index: int) -> None:
        space, form = self._space, self._open[index]
        if index in self._faults:
            self._go_around(index, self._faults[index])
        elif not form.has_modality:
            self._conclude(index, Alphabet(Arena(space, space.initial, space.initial, 0)))
        elif self._explore(index):
            self._conclude(index, self._alphabet)

    def _conclude(self, index: int, alphabet: Alphabet) -> None:
        """Decide a property on all the states that it can be about."""
        try:
            estimate = self._decide(index, alphabet)
        except EvaluationError as error:
            self._faults[index] = error
            return
        if index not in self._verdicts:
            raise estimate.obstacle()
        self._open.pop(index, None)

    def _go_around(self, index: int, fault: EvaluationError) -> None:
        """Decide a property without the steps that cannot be computed, or say why it needs one."""
        from wms_symbolic.checking.guided_search import GuidedSearch

        obstacle: InputError = fault
        if self._partial is not None and self._space.network.repertoire.is_light:
            obstacle = self._follow(index, GuidedSearch(self._partial(), fault)) or fault
        if index not in self._verdicts:
            raise obstacle
        self._open.pop(index, None)

    def _follow(self, index: int, search: "GuidedSearch") -> InputError | None:
        """Gives the reason if there is no verdict."""
        while True:
            arena = search.arena()
            try:
                estimate = self._decide(index, Alphabet(arena))
            except Unconfirmed:  # The space has a step, but not its label.
                if search.prepare_labels(arena):
                    continue
                reason = "There is no trace, since the label of one of its steps is unknown."
                self._verdicts[index] = self._verdicts[index]._replace(explanation=reason)
                return None
            if index not in self._open or not search.prepare(estimate):
                return None if index in self._verdicts else search.obstacle(estimate)

    def _explore(self, index: int) -> bool:
        """Take a turn, and tell whether the space is complete."""
        try:
            if self._space.explore(self._turn if self._looking else inf):
                return True
            self._look(index)
        except EvaluationError as error:
            self._faults = dict.fromkeys(self._asking(), error)
        return False

    def _asking(self) -> list[int]:
        """The open properties that ask about steps."""
        return [index for index, form in self._open.items() if form.has_modality]

    def _look(self, index: int) -> None:
        meter = self._meter
        share, start = meter.tuning.early_share, meter.work
        while self._looking and index in self._open and index not in self._faults:
            if (
                not self._look_further(share * self._turn)
                or meter.work - start > share * self._turn
            ):
                break
        self._turn = max(2 * self._turn, (meter.work - start) / share)

    def _look_further(self, work: float) -> bool:
        """Try the open properties on more of the states near the initial one.

        Tells whether all were tried with so much work; if not, the next call does the rest.
        """
        if self._near is None or not self._untried:
            if not self._space.network.repertoire.is_light:  # It is hard to tell what is near.
                self._looking = False
                return True
            self._near = Alphabet(next(self._neighbourhoods))
            self._untried = deque(i for i in self._asking() if i not in self._faults)
        arena, meter = self._near.arena, self._meter
        meter.decide(
            f"try {len(self._untried)} of the formulas on the {arena.space.count(arena.inner):,} "
            f"states within {arena.radius} steps, for work {work:,.0f}"
        )
        end = meter.work + work
        for left in range(len(self._untried), 0, -1):
            # A costly property must leave some for those after it.
            arena.deadline = meter.work + max((end - meter.work) / min(left, 2), work / 8)
            try:
                self._decide(self._untried[0], self._near)
            except Overdue:
                self._untried.rotate(-1)
            except EvaluationError as error:  # in a label
                self._faults[self._untried.popleft()] = error
            else:
                self._untried.popleft()
        self._looking = bool(self._untried) or not arena.complete
        return not self._untried

    def _decide(self, index: int, alphabet: Alphabet) -> Estimate:
        """Record the best verdict that the arena gives, and close the property if that is final."""
        arena = alphabet.arena
        game = Game(self._open[index], alphabet, arena.initial)
        for estimate in estimates(game):
            truth = estimate.truth()
            if truth is None:
                continue
            bare = Verdict(self._names[index], truth, explanation="No trace was found in time.")
            self._verdicts.setdefault(index, bare)
            found = evidence(arena, game.root, estimate.proving(truth), truth)
            self._verdicts[index] = _with_evidence(bare, game, found)
            if found is None or found.final:
                del self._open[index]
                break
        return estimate
