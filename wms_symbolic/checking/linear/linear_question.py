"""Decides a linear-time formula: it holds unless a fair run satisfies its negation.

    `fair weak; G F {done}`      fails if a weakly fair run satisfies `F G !{done}`

A leaf without a value is first taken as false there, so that a run is a true violation. If there is
none, it is taken as true: a run that is found then shows that the verdict needs the value.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.arena import Arena
from wms_symbolic.checking.arenas.predicates import Predicates
from wms_symbolic.checking.formulas.normal_form import descendants
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.action_formulas import Actions
from wms_symbolic.checking.invariance import Invariant
from wms_symbolic.checking.linear.breaches import Breach
from wms_symbolic.checking.linear.claims import Claims
from wms_symbolic.checking.linear.fair_loops import LoopFairness
from wms_symbolic.checking.linear.linear_form import LinearForm, Temporal, with_boxes
from wms_symbolic.checking.linear.moments import Timeless, doubt_about
from wms_symbolic.checking.linear.obligations import Obligations
from wms_symbolic.checking.linear.run_search import RunSearch, Witness
from wms_symbolic.checking.linear.runs import FALSE, TRUE, Run, Truths
from wms_symbolic.checking.linear.tester import Tableau
from wms_symbolic.checking.linear.vacuity import linear_notes
from wms_symbolic.checking.notes import length_notes
from wms_symbolic.checking.verdict import Question, Verdict
from wms_symbolic.errors import EvaluationError, InputError, TraceTooLong, Undecided
from wms_symbolic.network.labels import label_text
from wms_symbolic.system.monitor import Overdue
from wms_symbolic.system.tracing import Unconfirmed


class _Work:
    """What is kept of one arena, so that a search goes on after it was overdue."""

    def __init__(self, form: LinearForm, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.arena = alphabet.arena
        self.actions = Actions(form, alphabet)
        self.predicates = Predicates(form, self.arena)
        self.timeless = Timeless(alphabet, self.predicates)
        self.claims = Claims(form, self.actions)
        self.root = self.claims.root
        self.obligations = Obligations()
        self.disjuncts = self.obligations.disjuncts(self.obligations.simplified(self.root))
        self.sure, self.possible = (
            RunSearch(
                form, self.obligations, Tableau(alphabet, self.timeless, surely, form.formula.at)
            )
            for surely in (True, False)
        )


class LinearQuestion(Question):
    def __init__(self, name: str, form: LinearForm) -> None:
        super().__init__(name)
        self._form = form
        waits = [node for node in descendants(form.root) if isinstance(node, Temporal)]
        self.loops = 0 if any(node.equation.greatest for node in waits) else max(len(waits), 1)
        self._work: _Work | None = None
        if boxed := with_boxes(form.written):
            self.invariant = Invariant.of(NormalForm(boxed, form.evaluator, places=form.places))

    def decide(self, alphabet: Alphabet) -> None:
        if self.lacks_a_value(alphabet):
            return
        if self._work is None or self._work.alphabet is not alphabet:
            self._work = _Work(self._form, alphabet)
        work = self._work
        try:
            found = work.sure.shortest(work.disjuncts, lambda: self.know(False))
        except TraceTooLong as reason:
            if self.verdict.holds is None:
                raise
            self.settle(
                Verdict(self.verdict.name, False, explanation=f"There is no trace: {reason}.")
            )
        else:
            if found is not None:
                self._show(work, found)
            elif (work.sure.is_conclusive or self.invariant) and self.verdict.holds is None:
                self._conclude(work)
        self._work = None

    def _conclude(self, work: _Work) -> None:
        """No run is sure to violate it. An undecidable invariant waits for no more states."""
        if work.timeless.has_doubt and (
            found := work.possible.shortest(work.disjuncts, lambda: None)
        ):
            self.give_up(self._obstacle(work, found.run))
            return
        if not (work.sure.is_conclusive and work.possible.is_conclusive):
            return
        self.settle(Verdict(self.verdict.name, True))
        if work.arena.complete:
            with _extra(work.arena), suppress(Undecided, TraceTooLong, EvaluationError):
                for note in linear_notes(
                    self._form, work.actions, work.claims, work.obligations, work.possible
                ):
                    self.verdict = self.verdict._replace(notes=(*self.verdict.notes, note))

    def _obstacle(self, work: _Work, run: Run) -> InputError:
        truths = Truths(self._form, run, work.arena.space)
        if truths.of(work.root)[0] in (FALSE, TRUE):  # the values are known in single states only
            claim, lacking = max(
                work.timeless.lacking.items(), key=lambda one: one[1] == work.arena.states
            )
            return work.predicates.error(claim.node, claim.environment, lacking)
        claim, at = truths.lacking(work.root)
        evaluator = work.arena.space.network.evaluator
        trace = [label_text(step.label, evaluator) for step in run.steps[:at]]
        if claim.kind == "state":
            return work.predicates.error_in(claim.node, claim.environment, truths.states[at], trace)
        error = doubt_about(claim)
        return error.reached_by(trace) if isinstance(error, EvaluationError) else error

    def _show(self, work: _Work, found: Witness) -> None:
        arena, prefix = work.arena, found.prefix
        is_final = prefix is None or prefix.length <= arena.radius + 2
        notes = () if prefix is None else length_notes(prefix, is_final)
        length = None if prefix is None else prefix.length
        self.verdict = self._checked(work, found.run, length)._replace(notes=notes)
        self.is_open = not is_final
        if prefix is not None and not found.run.endless:
            with _extra(arena), suppress(TraceTooLong):
                if (run := work.sure.continued(prefix)) is not None:
                    self.verdict = self._checked(work, run, length)._replace(notes=notes)

    def _direct(self, work: _Work, run: Run, kept: int) -> Run:
        """Without the detours after step `kept` that neither the formula nor fairness needs."""
        form, space = self._form, work.arena.space
        index, left = kept, work.arena.tuning.detour_work
        while index < len(steps := run.steps):
            left -= len(steps)
            if left < 0:
                break
            if (shorter := run.without_detour(index)) is not None:
                left -= len(steps) * (len(run.start) + work.claims.size)
                if (
                    left >= 0
                    and Truths(form, shorter, space).of(work.root)[0] == TRUE
                    and (not form.fairness or LoopFairness(space, shorter).is_fair(form.fairness))
                ):
                    run = shorter
                    continue
            index += 1
        return run.shortened(kept)

    def _checked(self, work: _Work, run: Run, prefix: int | None) -> Verdict:
        """Raises Unconfirmed unless the run is fair, and violates the formula."""
        form, space = self._form, work.arena.space
        run = self._direct(work, run, prefix or 0) if run.endless else run
        truths = Truths(form, run, space)
        fairness = LoopFairness(space, run) if run.endless else None
        ends = [space.pick(space.initial), *[step.target for step in run.steps]]
        if [step.source for step in run.steps] != ends[:-1] or ends[-1] != run.end:
            raise Unconfirmed("internal error: the steps of a run do not fit together")
        if truths.of(work.root)[0] != TRUE:
            raise Unconfirmed("internal error: a run that was found does not violate the formula")
        if fairness is not None and not fairness.is_fair(form.fairness):
            raise Unconfirmed("internal error: a run that was found is not fair")
        early = Truths(form, Run(run.start, run.stem[:prefix], endless=False), space)
        is_safety = prefix is not None and early.of(work.root)[0] == TRUE
        breach = Breach(space.network, form, early if is_safety else truths, work.root)
        lines = [breach.text()]
        if is_safety:
            lines.append(_beyond_repair(len(early.run.stem), run))
        if fairness is not None:
            lines += [
                fairness.reason(form.fairness),
                "" if is_safety or breach.is_past else fairness.hint(),
            ]
        broken_at = None
        if is_safety and (stem := early.run.stem):
            before = Truths(form, Run(run.start, stem[:-1], endless=False), space)
            broken_at = None if before.of(work.root)[0] == TRUE else len(stem)
        text = "\n".join(filter(None, lines))
        return Verdict(self.verdict.name, False, run.stem, run.loop, text, broken_at=broken_at)


def _beyond_repair(steps: int, run: Run) -> str:
    if not steps:
        return "The formula is broken in the initial state, so every run violates it."
    text = f"The formula is broken at step {steps:,}: every continuation violates it"
    return f"{text}, and this is one." if len(run.steps) > steps else f"{text}."


@contextmanager
def _extra(arena: Arena) -> Iterator[None]:
    """For what a verdict can do without. In a whole arena it may take as long as all before it."""
    work = arena.tuning.extra_work + (arena.meter.total if arena.complete else 0)
    try:
        with arena.space.monitor.allowing(work):
            yield
    except Overdue:
        arena.meter.decide("give the verdict without more about it")
