"""From a user's trace to how far a model can follow it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap, takewhile
from operator import eq
from typing import NamedTuple, TypeAlias

from wms_symbolic.api.loaded_models import InputFile
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.errors import InputError, Position, Source
from wms_symbolic.explicit import following
from wms_symbolic.explicit.simulating.histories import History
from wms_symbolic.explicit.trace_reading import placed_labels
from wms_symbolic.language.reading import read_source
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label
from wms_symbolic.reports.text.story import Teller, story
from wms_symbolic.reports.wording import counted

TraceLike: TypeAlias = str | os.PathLike[str] | Iterable[str]

_ALTERNATIVES = 20
_LAST_STEPS = 12  # of the run that fits a log


class Replay(NamedTuple):
    """How far a model follows `length` labels: `trace` is a run with the first `fitted` of them.

    If that is not all, `stuck` is the next label, in this `line`, and `possible` has those that
    could come instead. It lacks those of the `unlisted` actions, whose values cannot be listed.
    For a log, `observed` has the names of its actions, and `trace` has the other steps too.
    `notes` name those actions that no step of the model shows.
    """

    trace: Trace
    length: int
    stuck: str | None
    possible: tuple[str, ...]
    fitted: int
    line: int | None
    unlisted: tuple[str, ...]
    observed: tuple[str, ...] | None
    notes: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return self.stuck is None

    def __bool__(self) -> bool:
        return self.complete

    @property
    def headline(self) -> str:
        if self.observed is None:
            if self.complete:
                return f"The whole trace is possible: {counted(self.length, 'step')}."
            return f"Step {self.fitted + 1} of {self.length} is not possible: {self.stuck}"
        if self.complete:
            events, steps = counted(self.length, "event"), counted(len(self.trace), "step")
            return f"The whole log fits: {events}, in a run of {steps}."
        event = f"event {self.fitted + 1:,} of {self.length:,}"
        return f"Line {self.line} cannot happen ({event}): {self.stuck}"

    def __str__(self) -> str:
        first = self._first_shown
        lead = ["A run that fits the lines before ends with:"] if self.observed else []
        notes = [f"Note: {note}." for note in self.notes]
        lines = list(story(self.trace.steps[first:], first + 1))
        return "\n".join([*(lead if lines else ()), *lines, *self._outcome(), *notes])

    def _repr_html_(self) -> str:
        from wms_symbolic.reports.html import pages, prose

        if self.observed is not None:
            return pages.fragment(prose.verbatim(str(self).split("\n")))
        return pages.fragment(pages.trace(self.trace.steps), prose.verbatim(self._outcome()))

    @property
    def _first_shown(self) -> int:
        if self.observed is None:
            return 0
        return max(len(self.trace) - (0 if self.complete else _LAST_STEPS), 0)

    def _outcome(self) -> Iterator[str]:
        yield self.headline
        if self.stuck is None:
            return
        if not self.possible and not self.unlisted:
            yield f"No {'step' if self.observed is None else 'observed action'} is possible there."
            return
        yield "Possible instead:"
        yield from (f"  {label}" for label in _most_alike(self.possible, self.stuck))
        if len(self.possible) > _ALTERNATIVES:
            yield f"  and {len(self.possible) - _ALTERNATIVES:,} more"
        if self.unlisted:
            yield f"  perhaps other labels of {', '.join(self.unlisted)}: not all could be listed"

    def as_json(self) -> dict[str, object]:
        return {
            "replayed": self.complete,
            "length": self.length,
            "fitted": self.fitted,
            "trace": list(self.trace),
            "stuck": self.stuck,
            "line": self.line,
            "possible": list(self.possible),
            "unlisted": list(self.unlisted),
            "notes": list(self.notes),
            "steps": [step.as_json() for step in self.trace.steps],
        }


def _most_alike(labels: Sequence[str], wanted: str) -> list[str]:
    """Those that start most like the `wanted` one, in their order."""
    near = sorted(labels, key=lambda label: -sum(takewhile(bool, map(eq, label, wanted))))
    return list(filter(set(near[:_ALTERNATIVES]).__contains__, labels))


class GivenTrace:
    """The labels of a user's file or list. Those of a log have only `observed` actions."""

    def __init__(
        self, network: Network, trace: TraceLike, observed: frozenset[str] | None = None
    ) -> None:
        self._network, self._observed = network, observed
        if isinstance(trace, str | os.PathLike):
            source, self._inputs = read_source(trace, printer="tracepp"), [InputFile(trace)]
        else:
            source, self._inputs = Source("<trace>", "\n".join(trace)), []
        self._places: list[Position] = []
        self.labels: list[Label] = []
        for at, label in placed_labels(source, network):
            if observed is not None:
                _refuse_unobserved(label, at, observed)
            self._places.append(at)
            self.labels.append(label)

    def result(self, found: following.Replay) -> Replay:
        network, evaluator = self._network, self._network.evaluator
        steps = starmap(Teller(network).event, History(network.initial, found.moves).steps)
        return Replay(
            Trace.told(network, steps, found.moves, True, self._inputs),
            len(self.labels),
            None if found.stuck is None else label_text(found.stuck, evaluator),
            tuple(dict.fromkeys(label_text(label, evaluator) for label in found.possible)),
            found.fitted,
            None if found.stuck is None else self._places[found.fitted].line,
            tuple(found.unlisted),
            None if self._observed is None else tuple(sorted(self._observed)),
            tuple(_never_shown(network, self._observed)) if self._observed else (),
        )


def _never_shown(network: Network, observed: frozenset[str]) -> Iterator[str]:
    rules = network.repertoire.joints()
    hidden = {signature.name for rule in rules for signature, _ in rule.hidden}
    for name in sorted(observed - {s.name for rule in rules for s, _ in rule.actions}):
        why = "it is unused, renamed, part of a communication, or removed by `allow` or `block`"
        yield f"no step shows `{name}`: {'the model hides it' if name in hidden else why}"


def _refuse_unobserved(label: Label, at: Position, observed: frozenset[str]) -> None:
    if not label:
        raise InputError("a log has no `tau`", at, "leave it out: silent steps may come anywhere")
    for signature, _ in label:
        if signature.name not in observed:
            hint = "add it to --observe, or leave it out of the log"
            raise InputError(f"`{signature.name}` is not an observed action", at, hint)
