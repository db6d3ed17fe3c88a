"""Runs that the stepper has taken, and the truth of claims on them. No set of states is used here.

    a . b . (c . a . b)*   is shortened to   (a . b . c)*,   on which `G ({a} => X {b})` is true

A claim is false, unknown or true at each position. After the end of a mere prefix no leaf is true,
so a claim that is true on it is true on all its continuations.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, cast

from wms_symbolic.checking.arenas.predicates import values_in
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.formulas.reasons import truth_of
from wms_symbolic.checking.linear.claims import Claim
from wms_symbolic.checking.linear.moments import selected
from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import Term
from wms_symbolic.network.parts import Label, Local, State, Step
from wms_symbolic.system.transition_system import TransitionSystem

FALSE, UNKNOWN, TRUE = range(3)


class Run(NamedTuple):
    """If it is `endless`, its `loop` repeats for ever; without one, it stays in a deadlock."""

    start: State
    stem: tuple[Step, ...]
    loop: tuple[Step, ...] = ()
    endless: bool = True

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.stem + self.loop

    @property
    def end(self) -> State:
        """Of the stem."""
        return self.stem[-1].target if self.stem else self.start

    def shortened(self, kept: int = 0) -> "Run":
        """The same infinite run in the fewest steps, with a stem of at least `kept`."""
        stem, loop = self.stem, self.loop
        if not loop:
            return self
        sizes = (size for size in range(1, len(loop) + 1) if len(loop) % size == 0)
        loop = loop[: next(size for size in sizes if loop[size:] == loop[:-size])]
        rolled = 0
        while len(stem) - rolled > kept and stem[~rolled] == loop[~rolled % len(loop)]:
            rolled += 1
        cut = -rolled % len(loop)
        return self._replace(stem=stem[: len(stem) - rolled], loop=loop[cut:] + loop[:cut])

    def without_detour(self, index: int) -> "Run | None":
        """Without this step and those that depend on it, if they only lead back in the end."""
        if index < len(self.stem):
            stem = _cut(self.stem, index)
            return None if stem is None else self._replace(stem=stem)
        loop = _cut(self.loop, index - len(self.stem))
        return self._replace(loop=loop) if loop else None


def _cut(steps: tuple[Step, ...], index: int) -> tuple[Step, ...] | None:
    """A step needs only the local states of its own agents, so those of others may lag behind."""
    kept, behind = list(steps[:index]), dict[int, Local]()
    for at, step in enumerate(steps[index:], index):
        if at > index and behind.keys().isdisjoint(step.agents):
            source, target = (
                tuple([behind.get(agent, local) for agent, local in enumerate(state)])
                for state in (step.source, step.target)
            )
            kept.append(step._replace(source=source, target=target))
            continue
        for agent in step.agents:
            if behind.setdefault(agent, step.source[agent]) == step.target[agent]:
                del behind[agent]
        if not behind:
            return (*kept, *steps[at + 1 :])
    return None


class Truths:
    """Position i has the state after i steps, and the step that follows."""

    def __init__(self, form: NormalForm, run: Run, space: TransitionSystem) -> None:
        self.run = run
        self._form = form
        self._network, self._monitor = space.network, space.monitor
        self._labels: list[Label | None] = [step.label for step in run.steps]
        self.states = [run.start, *[step.target for step in run.steps]]
        if run.loop:
            self.states.pop()
        elif run.endless:
            self._labels.append(None)
        self.size = len(self.states) + (not run.endless)
        self._again = len(run.stem) if run.endless else self.size - 1
        self._found: dict[Claim, list[int]] = {}

    def after(self, position: int) -> int:
        return position + 1 if position + 1 < self.size else self._again

    def of(self, claim: Claim) -> list[int]:
        if claim not in self._found:
            self._monitor.check()
            self._found[claim] = self._evaluate(claim)
        return self._found[claim]

    def _evaluate(self, claim: Claim) -> list[int]:
        if claim.kind == "unknown":
            return [UNKNOWN] * self.size
        if claim.meaning is not None:
            known = self._of_states(claim) if claim.kind == "state" else self._of_steps(claim)
            return known + [FALSE] * (self.size - len(known))
        parts = [self.of(part) for part in claim.parts]
        if claim.kind == "X":
            return [*parts[0][1:], parts[0][self._again]]
        if claim.kind in ("&&", "||"):
            choose, neutral = (min, TRUE) if claim.kind == "&&" else (max, FALSE)
            return list(map(choose, zip([neutral] * self.size, *parts, strict=True)))
        (left, right), found = parts, [FALSE] * self.size
        outer, inner = (max, min) if claim.kind in "UW" else (min, max)
        value = TRUE if claim.kind in "WR" else FALSE
        # One round of the loop gives the fixpoint at its start.
        for first in (self._again, 0):
            for at in reversed(range(first, self.size)):
                value = found[at] = outer(right[at], inner(left[at], value))
        return found

    def _of_states(self, claim: Claim) -> list[int]:
        places = sorted(self._form.places[variable] for variable in claim.node.reads)
        known: dict[Sequence[Value], int] = {}
        found = []
        for state in self.states:
            read = tuple([state[agent][index] for agent, index in places])
            if read not in known:
                known[read] = self._in_state(claim, state)
            found.append(known[read])
        return found

    def _in_state(self, claim: Claim, state: State) -> int:
        values = values_in(self._network, self._form, claim.node, claim.environment, state)
        truth = truth_of(self._form.evaluator, cast(Term, claim.meaning), values)
        return UNKNOWN if truth is None else TRUE * truth

    def _of_steps(self, claim: Claim) -> list[int]:
        negated, selection, doubt = selected(claim)

        @cache
        def truth(label: Label | None) -> int:
            if label is not None and doubt is not None and doubt.selection.admits(label):
                return UNKNOWN
            return TRUE * ((label is not None and selection.admits(label)) != negated)

        return list(map(truth, self._labels))

    def lacking(self, claim: Claim) -> tuple[Claim, int]:
        """A leaf for which a claim is unknown at the start, and its position."""
        at = 0
        while claim.meaning is None:
            if claim.kind == "X":
                claim, at = claim.parts[0], self.after(at)
            elif unknown := [part for part in claim.parts if self.of(part)[at] == UNKNOWN]:
                claim = unknown[0]
            else:
                at = self.after(at)
        return claim, at
