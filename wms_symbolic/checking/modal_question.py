"""Decides a formula of the modal mu-calculus: builds its game in an arena, and solves that.

`[true* . crash]false` fails in the first arena that has a `crash`, and holds only in a whole one.
"""

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.predicates import is_always, state_expression
from wms_symbolic.checking.evidence import evidence
from wms_symbolic.checking.explanations import (
    explanation,
    length_notes,
    premise_notes,
    vacuity_notes,
)
from wms_symbolic.checking.formulas.normal_form import condition, invariant_of, is_deadlock_freedom
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.estimates import Estimate, estimates
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.guided_search import GuidedSearch
from wms_symbolic.checking.verdict import Question, Verdict
from wms_symbolic.errors import TraceTooLong
from wms_symbolic.system.tracing import Unconfirmed, replayed
from wms_symbolic.system.transition_system import Expression, TransitionSystem


class ModalQuestion(Question):
    def __init__(self, name: str, form: NormalForm) -> None:
        super().__init__(name)
        self.form = form
        self.takes_steps = form.has_modality
        self.invariant: Expression | None = None
        """The condition on one state, if the formula says just that it is always true."""
        if (inner := invariant_of(form.root)) is not None and inner.logical:
            self.invariant = state_expression(form, condition(inner, True), {})

    def is_evident(self, space: TransitionSystem) -> bool:
        """A space that was listed knows its deadlocks, and the values in its states."""
        if self.invariant is None:
            return is_deadlock_freedom(self.form.root) and not space.count_deadlocks()
        if not is_always(space, self.invariant):
            return False
        self.verdict = self.verdict._replace(notes=premise_notes(self.form, space))
        return True

    def decide(self, alphabet: Alphabet) -> None:
        estimate = self._estimate(alphabet)
        if self.is_open and (alphabet.arena.complete or not self.takes_steps):
            if self.verdict.holds is None:
                self.give_up(estimate.obstacle())
            self.is_open = False

    def go_around(self, search: GuidedSearch) -> None:
        """Decide it without the steps that cannot be computed, or say why it needs one."""
        while self.is_open:
            arena = search.arena()
            try:
                estimate = self._estimate(Alphabet(arena))
            except Unconfirmed:  # The space has a step, but not its label.
                if not search.prepare_labels(arena):
                    reason = "There is no trace, since the label of one of its steps is unknown."
                    self.settle(self.verdict._replace(explanation=reason))
            else:
                if self.is_open and not search.prepare(estimate):
                    if self.verdict.holds is None:
                        self.give_up(search.obstacle(estimate))
                    self.is_open = False

    def _estimate(self, alphabet: Alphabet) -> Estimate:
        arena, name = alphabet.arena, self.verdict.name
        game = Game(self.form, alphabet, arena.initial)
        for estimate in estimates(game):
            truth = estimate.truth()
            if truth is None:
                continue
            self.know(truth)
            try:
                found, text = evidence(alphabet, game.root, estimate.proving(truth), truth), ""
            except TraceTooLong as reason:
                found, text = None, f"There is no trace: {reason}."
            notes = vacuity_notes(game) if truth and arena.complete else ()
            if found is None:
                self.verdict = Verdict(name, truth, explanation=text, notes=notes)
            else:
                steps = replayed(arena.space, found.path)
                loop = () if found.loop is None else replayed(arena.space, found.loop)
                text, notes = explanation(game, found, truth), notes + length_notes(found)
                self.verdict = Verdict(name, truth, steps, loop, text, notes)
            if found is None or found.final:
                self.is_open = False
                break
        return estimate
