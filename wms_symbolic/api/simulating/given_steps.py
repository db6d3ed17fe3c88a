"""From the labels and traces that a user gives to the moves of a simulation."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.api.simulating.choices import PAGE, Choice, Choices, choice_lines, numbered
from wms_symbolic.caches import Cache
from wms_symbolic.checking.logs.fitting import Fitting
from wms_symbolic.errors import InputError, Source
from wms_symbolic.explicit.following import Follower
from wms_symbolic.explicit.labelled_moves import LabelledMoves
from wms_symbolic.explicit.sights import Sight
from wms_symbolic.explicit.simulating.state_offers import Offers
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.explicit.trace_reading import read_trace
from wms_symbolic.language.reading import read_source
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label, Local
from wms_symbolic.system.monitor import Monitor
from wms_symbolic.system.transition_system import TransitionSystem

if TYPE_CHECKING:
    from wms_symbolic.api.results.check_results import Result

_MOST_ALIKE = 10_000  # steps with one label that are offered


class Ambiguous(InputError):
    """Several steps have a label: the `choices`."""

    choices: Sequence[Choice] = ()


class Impossible(InputError):
    """No run has all labels of a trace. `stuck` is the first that none can take."""

    stuck = ""


class LabelReader:
    def __init__(self, offers: Offers) -> None:
        self._network, self._offers = offers.network, offers
        self._sight = Sight(offers.network)
        self._faults: list[InputError] = []
        self._finder = LabelledMoves(self._sight, self._faults.append)
        self._read: Cache[str, list[Label]] = Cache()

    def move(self, text: str, state: Sequence[Local], choices: Callable[[], Choices]) -> Move:
        """The one with this label. Raises InputError."""
        text = text.strip()
        labels = self._read.get(text) or read_trace(Source("<label>", text), self._network)
        if len(self._read.keep(text, labels)) != 1:
            raise InputError("expected one label")
        self._faults.clear()
        finder, (wanted,) = self._finder, labels
        rules = finder.ready(state, self._sight.first(wanted))
        moves = [move for rule in rules for move in finder.by(state, rule, wanted)]
        if not moves or self._offers.widest.is_exact:
            moves += finder.further(state, wanted, alone=True)
        moves = list(dict.fromkeys(map(Move.in_order, moves[:_MOST_ALIKE])))
        if not moves:
            raise next(iter(self._faults), InputError(f"`{text}` is not possible here"))
        if len(moves) == 1:
            return moves[0]
        alike = sorted(numbered(choices(), moves), key=lambda choice: choice.number)
        lines = "".join(f"\n{line}" for line in choice_lines(alike[:PAGE]))
        error = Ambiguous(
            f"{len(moves):,} steps have the label `{text}`", None, f"choose one{lines}"
        )
        error.choices = alike
        raise error


def runs_of(
    offers: Offers, monitor: Monitor, start: str | os.PathLike[str] | Iterable[str] | Result
) -> tuple[list[list[Move]], bool, InputError | None]:
    """Those that fit, and whether they are all. Or else the longest run, and why it ends.

    One that ends in a deadlock comes first.
    """
    network, given = offers.network, getattr(start, "evidence", start)
    if isinstance(given, Trace) and (moves := given.moves_in(network)) is not None:
        return [list(moves)], True, None
    source = _source(given)
    follower = Follower(Sight(network), labels := read_trace(source, network))
    try:
        found = Fitting(follower, monitor, partial(_space, network, monitor)).result()
    except InputError as fault:
        return [follower.longest_run()], True, fault
    if found.stuck is None:
        ends, is_whole = follower.ends(found.moves, offers.widest.is_exact)
        if len(ends) > 1:
            ends.sort(key=lambda end: not offers.is_deadlock(end[0]))
        return [run for _, run in ends], is_whole, None
    stuck = label_text(found.stuck, network.evaluator)
    message = f"step {found.fitted + 1} of {len(labels)} in {source.name} is not possible: {stuck}"
    refusal = Impossible(message)
    refusal.stuck = stuck
    return [found.moves], True, refusal


def _space(network: Network, monitor: Monitor) -> TransitionSystem:
    from wms_symbolic.symbolic.space import Space

    return Space(network, monitor=monitor, aside=True)


def _source(given: object) -> Source:
    if isinstance(given, str | os.PathLike):
        return read_source(given, printer="tracepp")
    texts = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(text, str) for text in texts):
        kinds = "a Trace, a Result, a trace file or a list of labels"
        raise InputError(f"expected {kinds}, not this {type(given).__name__}")
    return Source("<trace>", "\n".join(map(str, texts)))
