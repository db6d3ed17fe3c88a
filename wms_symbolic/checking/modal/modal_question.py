"""Decides a formula of the modal mu-calculus: builds its game in an arena, and solves that.

`[true* . crash]false` fails in the first arena that has a `crash`, and holds only in a whole one.
"""

from collections.abc import Callable

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.formulas.invariants import is_deadlock_freedom
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.estimates import Estimate, estimates
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.invariance import Invariant
from wms_symbolic.checking.modal.evidence import Evidence, evidence
from wms_symbolic.checking.modal.explanations import explanation
from wms_symbolic.checking.modal.finite_plays import FinitePlays
from wms_symbolic.checking.notes import length_notes, vacuity_notes
from wms_symbolic.checking.verdict import Question, Verdict
from wms_symbolic.errors import TraceTooLong
from wms_symbolic.system.tracing import Unconfirmed, replayed
from wms_symbolic.system.transition_system import PartialSystem, TransitionSystem


class ModalQuestion(Question):
    def __init__(self, name: str, form: NormalForm) -> None:
        super().__init__(name)
        self.form = form
        self.takes_steps = form.has_modality
        self._kept: dict[bool, Estimate] = {}
        """For when it is cut short, the estimate in a whole and in another arena."""
        self.invariant = Invariant.of(form)

    def is_evident(self, space: TransitionSystem) -> bool:
        """A space that was listed knows its deadlocks."""
        if is_deadlock_freedom(self.form.root):
            return not space.count_deadlocks()
        return super().is_evident(space)

    def decide(self, alphabet: Alphabet) -> None:
        if self.lacks_a_value(alphabet):
            return
        estimate = self._estimate(alphabet)
        if self.is_open and (alphabet.arena.complete or not self.takes_steps):
            if self.verdict.holds is None:
                self.give_up(estimate.obstacle())
            self.is_open = False
        # An invariant that cannot be decided here cannot hold, so exploring on would be in vain.
        elif self.invariant and self.verdict.holds is None and (error := estimate.missing_value()):
            self.give_up(error)

    def go_around(self, space: TransitionSystem, partial: Callable[[], PartialSystem]) -> None:
        """The formula guides a search of its own, which also tells why it needs such a step."""
        from wms_symbolic.checking.modal.guided_search import GuidedSearch

        assert self.fault is not None
        search = GuidedSearch(partial(), self.fault)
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
        kept = self._kept.pop(alphabet.arena.complete, None)
        is_valid = kept is not None and kept.game.actions.alphabet is alphabet
        if kept and is_valid and (self._judge(alphabet, kept) or kept.game.is_whole):
            return kept
        for estimate in estimates(Game(self.form, alphabet, alphabet.arena.initial)):
            if self._judge(alphabet, estimate):
                break
        return estimate

    def _judge(self, alphabet: Alphabet, estimate: Estimate) -> bool:
        """Take the verdict that an estimate gives, and tell whether that is final."""
        arena = alphabet.arena
        self._kept[arena.complete] = estimate
        if arena.complete or arena.holes is not None:
            self._solve(alphabet, estimate)
        elif not self._follow_plays(alphabet, estimate):
            self.loops = 0
            self._solve(alphabet, estimate)
        del self._kept[arena.complete]
        return not self.is_open

    def _follow_plays(self, alphabet: Alphabet, estimate: Estimate) -> bool:
        """Seek a trace without solving the game, and tell whether solving would show no more."""
        for truth in (False, True):
            plays = FinitePlays(alphabet, estimate.game, truth)
            if not plays.is_linear:
                continue
            found = plays.shortest_won()
            if found is not None and found.path.routes:
                self.know(truth)
                self._show(estimate.game, truth, found)
                return True
            if found is None and plays.are_all:
                self.loops = plays.loops
                return True
        return False

    def _solve(self, alphabet: Alphabet, estimate: Estimate) -> None:
        game, truth = estimate.game, estimate.truth()
        if truth is not None:
            self.know(truth)
            try:
                found, text = evidence(alphabet, game.root, estimate.proving(truth), truth), ""
            except TraceTooLong as reason:
                found, text = None, f"There is no trace: {reason}."
            self._show(game, truth, found, text)

    def _show(self, game: Game, truth: bool, found: Evidence | None, text: str = "") -> None:
        arena, name = game.arena, self.verdict.name
        notes = vacuity_notes(game) if truth and arena.complete else ()
        if found is None:
            self.settle(Verdict(name, truth, explanation=text, notes=notes))
            return
        steps = replayed(arena.space, found.path)
        loop = () if found.loop is None else replayed(arena.space, found.loop)
        text = explanation(game, found, truth)
        notes += length_notes(found.path, found.final, found.detour)
        broken_at = len(steps) if not truth and steps and found.is_whole_reason else None
        self.verdict = Verdict(name, truth, steps, loop, text, notes, broken_at=broken_at)
        self.is_open = not found.final
