"""One run of a model, which its user builds step by step. It explores nothing.

run = loads("act a, b; proc P = a . b . P; init P;").simulate()
run.choose("a")
run.walk(2)
run.undo()
run.trace  # Trace(['a', 'b'])
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from itertools import starmap
from random import Random
from typing import TYPE_CHECKING, TypeAlias

from wms_symbolic.api.given_limits import exhaustion_as_limit
from wms_symbolic.api.loaded_models import InputFile, LoadedModel
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.api.simulating.choices import Choice, Choices, move_of, undrawn
from wms_symbolic.api.user_calls import Answer, guarded
from wms_symbolic.caches import Cache
from wms_symbolic.errors import EvaluationError, InputError
from wms_symbolic.explicit.simulating.histories import Entry, History
from wms_symbolic.explicit.simulating.random_steps import RandomSteps
from wms_symbolic.explicit.simulating.state_offers import TOO_MANY_JOINT, Offers
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.reports.text.story import Event, Teller, story
from wms_symbolic.reports.wording import counted
from wms_symbolic.system.monitor import Monitor

if TYPE_CHECKING:
    from wms_symbolic.api.results.check_results import Result
    from wms_symbolic.api.simulating.given_steps import LabelReader
    from wms_symbolic.api.states.single_states import State

Start: TypeAlias = "str | os.PathLike[str] | Iterable[str] | Result"


class Simulation:
    """`Model.simulate` makes one. After an error, a limit or Ctrl-C it has the steps taken so far.

    `position` is the number of steps in `trace`. Those that were undone can be redone, until
    another step is taken in their place.
    """

    def __init__(self, model: LoadedModel, seed: int, monitor: Monitor) -> None:
        """The `monitor` has the limits of each call."""
        self.model = model
        self.seed = seed
        self.inputs: list[InputFile] = [*model.files]
        """The files that `save` must not replace."""
        self._monitor = monitor
        self._offers = model.call(partial(Offers, model.network, monitor.check))
        self._teller = Teller(model.network)
        self._history = History(model.network.initial)
        self._events: list[Event] = []  # of the first steps of the history
        self._known: Cache[Entry, tuple[Entry, Event]] = Cache()  # equal steps share their memory
        self._chance = Random(seed)
        self._random: RandomSteps | None = None
        self._choices: Choices | None = None
        self._reader: LabelReader | None = None
        self._left_out: dict[str, None] = {}
        self._runs: list[list[Move]] = []
        self._is_whole = True
        self._is_torn = self._is_busy = False

    def call(self, work: Callable[[], Answer]) -> Answer:
        return self.model.call(partial(self._call, work))

    def _call(self, work: Callable[[], Answer]) -> Answer:
        if self._is_busy:
            return work()
        try:
            self._is_busy = True
            self._monitor.restart()
            if self._is_torn:
                self._history.mend()
                self._random = self._choices = None
            self._is_torn = True
            with exhaustion_as_limit(self._monitor):
                answer = work()
            self._is_torn = False
            return answer
        except InputError:
            self._is_torn = False
            raise
        finally:
            self._is_busy = False

    @property
    def position(self) -> int:
        return self._history.position

    @property
    def undone(self) -> int:
        """How many steps can be redone."""
        return len(self._history.steps) - self.position

    @property
    def trace(self) -> Trace:
        return self.steps_from(0)

    @guarded
    def steps_from(self, position: int) -> Trace:
        """The part of `trace` after so many steps."""
        steps, events, end = self._history.steps, self._events, self.position
        events.extend(starmap(self._teller.event, steps[len(events) : end]))
        moves = [move for move, _ in steps[position:end]]
        return Trace.told(
            self.model.network, events[position:end], moves, not position, self.inputs
        )

    @property
    @guarded
    def state(self) -> State:
        from wms_symbolic.api.states.single_states import shown_states

        return next(shown_states(self.model.network, [tuple(self._history.state)]))

    @property
    @guarded
    def is_deadlock(self) -> bool:
        """Whether it is certain that no step is possible."""
        return self._offers.is_deadlock(self._history.state)

    @property
    def left_out(self) -> list[str]:
        """The reasons why random steps could not be drawn from all steps."""
        return list(self._left_out)

    @guarded
    def choices(self, strict: bool = True) -> Choices:
        """The steps that can come next. If `strict`, raises the first of their `errors`."""
        if self._choices is None:
            state = tuple(self._history.state)
            self._choices = Choices(self.model, self._teller, state, self._offers.at(state))
        if strict and self._choices.errors:
            raise self._reached(self._choices.errors[0])
        return self._choices

    @guarded
    def choose(self, choice: int | str | Choice) -> Event:
        """Take one of the `choices`, its number, or the one step with this label.

        A label may give a value that is not listed. Raises InputError, which is Ambiguous if
        several steps have the label.
        """
        if isinstance(choice, str):
            try:
                move = self._labels.move(choice, self._history.state, partial(self.choices, False))
            except EvaluationError as error:
                raise self._reached(error) from None
        else:
            move = self._numbered(choice)
        self._take(move)
        return self._teller.event(*self._history.steps[-1])

    @guarded
    def walk(self, steps: int = 1) -> Trace:
        """Take so many random steps, or fewer if there is a deadlock, and give them.

        Raises EvaluationError for a term without a value in a step that it tries, and if it can
        draw none of the possible steps.
        """
        start, state = self.position, self._history.state
        if _count(steps) and self._random is None:
            self._random = RandomSteps(self._offers, self._chance)
            if not self._offers.widest.is_exact:
                self._left_out[f"{TOO_MANY_JOINT}; random steps come one at a time"] = None
        try:
            for _ in range(steps):
                self._monitor.check()
                assert self._random is not None
                if (move := self._random.draw(state)) is None:
                    for gap in self._offers.at(tuple(state)).gaps:
                        message = f"no step could be drawn: {gap.message}"
                        raise EvaluationError(message, gap.at, "bound the sum more tightly")
                    break
                self._take(move)
        except EvaluationError as error:
            raise self._reached(error) from None
        finally:
            if self._random is not None:
                self._left_out |= dict.fromkeys(map(undrawn, self._random.unlisted.values()))
        return self.steps_from(start)

    def undo(self, steps: int = 1) -> None:
        """Go back so many steps, or to the start."""
        self.go_to(max(self.position - _count(steps), 0))

    def redo(self, steps: int = 1) -> None:
        self.go_to(self.position + min(_count(steps), self.undone))

    @guarded
    def go_to(self, position: int) -> None:
        """Undo or redo until the trace has so many steps."""
        history = self._history
        if _count(position) > len(history.steps):
            raise InputError(f"the run has only {counted(len(history.steps), 'step')}")
        first, last = sorted((position, history.position))
        passed = history.steps[first:last]
        history.go_to(position)
        self._moved({agent: None for move, _ in passed for agent, _ in move.changes})

    @guarded
    def follow(self, start: Start) -> None:
        """Replace the run by that of a Trace, a Result, a trace file or a list of labels.

        Of this model's own Trace or Result it takes the very steps. Raises Impossible if no run
        has all labels; the simulation then has as many of them as any run.
        """
        from wms_symbolic.api.simulating.given_steps import runs_of

        self._runs, self._is_whole, refusal = runs_of(self._offers, self._monitor, start)
        if isinstance(start, str | os.PathLike):
            self.inputs.append(InputFile(start))
        self._replace(self._runs[0])
        if refusal is not None:
            raise refusal

    @property
    def doubt(self) -> str | None:
        """Says so if the trace that was followed can end in several states."""
        if len(self._runs) < 2:
            return None
        many = f"{'' if self._is_whole else 'at least '}{len(self._runs)}"
        return f"a trace has only labels, and this one can end in {many} states"

    @guarded
    def other(self) -> None:
        """Replace the run by the next one that fits the trace that was followed."""
        if len(self._runs) < 2:
            raise InputError("no other run is known to fit a trace that was followed")
        self._runs.append(self._runs.pop(0))
        self._replace(self._runs[0])

    def save(self, path: str | os.PathLike[str]) -> None:
        """As `Trace.save`. It never replaces the model, or a trace that was followed."""
        self.trace.save(path)

    def headline(self, is_deadlock: bool | None) -> str:
        """The last line of its story."""
        steps, last = counted(self.position, "step"), self.steps_from(max(self.position - 1, 0))
        if last == [self.model.network.terminate.name]:
            return f"All agents have terminated after {steps}."
        return f"Deadlock after {steps}." if is_deadlock else f"The run has {steps}."

    def as_json(self) -> dict[str, object]:
        ending = {"deadlock": self.is_deadlock, "seed": self.seed, "left_out": self.left_out}
        return self.trace.as_json() | ending

    def __str__(self) -> str:
        return "\n".join([*story(self.trace.steps), self.headline(self.is_deadlock)])

    def __repr__(self) -> str:
        return f"<Simulation of {self.model.name}: {counted(self.position, 'step')}>"

    def _repr_html_(self) -> str:
        from wms_symbolic.reports.html import pages, prose

        rest = [self.headline(self.is_deadlock), repr(self.choices(strict=False))]
        return pages.fragment(pages.trace(self.trace.steps), prose.verbatim(rest))

    @property
    def _labels(self) -> LabelReader:
        from wms_symbolic.api.simulating.given_steps import LabelReader

        self._reader = self._reader or LabelReader(self._offers)
        return self._reader

    def _numbered(self, choice: int | Choice) -> Move:
        choices = self.choices(strict=False)
        number = choice.number if isinstance(choice, Choice) else _count(choice)
        if isinstance(choice, Choice) and choices[number : number + 1] != [choice]:
            raise InputError("that is a choice of another state")
        if number >= len(choices):
            hint = f"the choices are 0 to {len(choices) - 1}" if choices else "none is listed"
            raise InputError(f"there is no choice {number}", hint=hint)
        return move_of(choices, number)

    def _take(self, move: Move) -> None:
        events, history = self._events, self._history
        del events[history.position :]
        history.take(move)
        if len(events) == history.position - 1:
            step, known = history.steps[-1], self._known
            step, event = known.get(step) or known.keep(step, (step, self._teller.event(*step)))
            history.steps[-1] = step
            events.append(event)
        self._moved([agent for agent, _ in move.changes])

    def _replace(self, moves: Iterable[Move]) -> None:
        history = History(self.model.network.initial, moves)
        self._events, self._choices, self._random = [], None, None
        self._history = history

    def _moved(self, agents: Iterable[int]) -> None:
        self._choices = None
        if self._random is not None:
            for agent in agents:
                self._random.moved(agent, self._history.state[agent])

    def _reached(self, error: EvaluationError) -> EvaluationError:
        return error.reached_by(list(self.trace))


def _count(number: int) -> int:
    if not hasattr(number, "__index__") or number < 0:
        raise InputError(f"expected a whole number that is not negative, not {number!r}")
    return number
