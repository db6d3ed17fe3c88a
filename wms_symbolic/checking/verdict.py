"""A property that is being decided, and its best verdict so far.

question.decide(near)       # verdict.holds is None: these states say too little
question.decide(further)    # verdict.holds is False, with a trace, and `is_open` is False
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.neighbourhoods import before_error
from wms_symbolic.checking.arenas.predicates import is_always, nearest_missing_value
from wms_symbolic.checking.invariance import Invariant
from wms_symbolic.checking.notes import premise_notes
from wms_symbolic.errors import EvaluationError, InputError, LimitReached
from wms_symbolic.network.parts import Step
from wms_symbolic.system.transition_system import PartialSystem, TransitionSystem


class Verdict(NamedTuple):
    """Whether a property holds in the initial state, and why.

    `holds` is None if a limit stopped the run, or if there is an `error`: a refusal (Undecided), or
    an error of the model that the property needs (EvaluationError). `steps` lead from the initial
    state, and are None if there is no trace; `loop` is the cycle that follows them in a lasso.
    `explanation` says in a sentence or two what the trace shows, and `notes` are warnings about the
    verdict's worth. `broken_at` is the number, from 1, of the step with which a counterexample is
    complete. It is None if no single step is to blame, or if an earlier one might be.
    """

    name: str
    holds: bool | None
    steps: tuple[Step, ...] | None = None
    loop: tuple[Step, ...] = ()
    explanation: str = ""
    notes: tuple[str, ...] = ()
    error: InputError | None = None
    broken_at: int | None = None


class Question(ABC):
    """It stays open after a `verdict` if more states might give a shorter trace."""

    takes_steps = True
    """If not, the initial state alone decides it."""
    loops = 1
    """How many `*`, `G` or `U` a trace may pass, as far as is known; 0 if one may be endless."""
    invariant: Invariant | None = None
    """The invariant that it states, if it says nothing else."""

    def __init__(self, name: str) -> None:
        self.verdict = Verdict(name, None)
        self.is_open = True
        self.fault: EvaluationError | None = None
        """The error of the model that it has met."""

    @abstractmethod
    def decide(self, alphabet: Alphabet) -> None:
        """Improve `verdict` by what this arena shows, and end `is_open` if no other can add to it.

        The arena is near or whole. One that is `complete` settles the question, or else this raises
        Undecided or EvaluationError. A near one that says too little changes nothing.

        Overdue or LimitReached may strike wherever the space is used, so a truth value goes to
        `know` before its trace is sought. After Overdue it is called again, often with the same
        alphabet, and may go on from what it kept. Another alphabet voids the sets of this one.
        """

    def watch(self, space: TransitionSystem) -> None:
        """`know` its truth, if the states found so far show that without any steps."""
        if self.invariant and self.verdict.holds is None and self.invariant.is_broken(space):
            self.know(False)

    def go_around(self, space: TransitionSystem, partial: Callable[[], PartialSystem]) -> None:
        """Decide it without the steps that cannot be computed. If it stays open, it needs one."""
        if (arena := before_error(space)) is not None:
            self.decide(Alphabet(arena))

    def is_evident(self, space: TransitionSystem) -> bool:
        """Whether a complete space shows that it holds, without any set of states."""
        if self.invariant is None or not is_always(space, self.invariant.condition):
            return False
        self.verdict = self.verdict._replace(notes=premise_notes(self.invariant.form, space))
        return True

    def lacks_a_value(self, alphabet: Alphabet) -> bool:
        """Refuse an invariant that has no value in the nearest state in which it is not true."""
        error = self.invariant and nearest_missing_value(alphabet.arena, self.invariant.condition)
        if error:
            self.refuse(error)
        return bool(error)

    def know(self, truth: bool) -> None:
        """Keep the truth value, in case a limit strikes before there is a trace."""
        if self.verdict.holds is None:
            self.verdict = Verdict(
                self.verdict.name, truth, explanation="No trace was found in time."
            )

    def settle(self, verdict: Verdict) -> None:
        self.verdict, self.is_open = verdict, False

    def stop(self, limit: LimitReached) -> None:
        """Close it with the verdict that it has."""
        if self.is_open and self.verdict.holds is None:
            self.verdict = self.verdict._replace(explanation=f"No answer: {limit.reason}.")
        self.is_open = False

    def give_up(self, error: InputError) -> None:
        """Close it. The error is its outcome, unless it has a truth value."""
        if self.verdict.holds is None:
            self.refuse(error)
        self.is_open = False

    def refuse(self, error: InputError) -> None:
        self.settle(Verdict(self.verdict.name, None, explanation=error.message, error=error))
